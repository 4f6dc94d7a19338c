// The pages that Tally serves itself: the demo and the dashboard.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { adminToken, startServer } from '../support/server.mjs';
import { assertAccessible, assertFitsPhone, launch, shows, soon, visitor } from './browser.mjs';
import { counts, PUBLIC } from './site.mjs';

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

async function serve(t, args) {
  const server = await startServer({ args });
  t.after(() => server.stop());
  return server;
}

async function signIn(page, token) {
  await page.getByLabel('Token', { exact: true }).fill(token);
  await page.keyboard.press('Enter');
}

async function dashboard(t, server, hash = '') {
  const permissions = ['clipboard-read', 'clipboard-write'];
  const page = await (await visitor(t, browser, { permissions })).newPage();
  const elsewhere = [];
  page.on('request', (call) => call.url().startsWith(server.url) || elsewhere.push(call.url()));
  t.after(() => assert.deepEqual(elsewhere, []));
  await page.goto(`${server.url}/${hash}`);
  await signIn(page, adminToken);
  return page;
}

const click = (scope, name) => scope.getByRole('button', { name, exact: true }).click();
const follow = (page, name) => page.getByRole('link', { name, exact: true }).click();
const type = (scope, label, text) => scope.getByLabel(label, { exact: true }).fill(text);
const sees = (page, text) => page.getByText(text).first().waitFor();

async function confirm(page, name) {
  await click(page.getByRole('dialog'), name);
  await page.locator('dialog').waitFor({ state: 'detached' });
}

const ranks = (page, ...rows) =>
  soon(async () => {
    const texts = await page.locator('.ranking tbody tr').allInnerTexts();
    assert.deepEqual(
      texts.map((text) => text.replace(/\s+/g, ' ').trim()),
      rows,
    );
  });

async function assertPresentable(page) {
  await assertAccessible(page);
  await assertFitsPhone(page);
}

test('a like on the demo moves the count, ranking and total in both tabs', async (t) => {
  const server = await serve(t, ['--demo']);
  const tabs = [];
  for (const views of ['1', '2']) {
    const tab = await (await visitor(t, browser)).newPage();
    await tab.goto(`${server.url}/demo`);
    await shows(counts(tab.locator('tally-count[increment]')), views);
    tabs.push(tab);
  }
  const press = (tab, name) => tab.getByRole('button', { name }).click();
  const both = async (total, ...order) => {
    for (const tab of tabs) {
      await shows(tab.locator('[part=label]'), ...order);
      await shows(counts(tab.locator('tally-count[total]')), total);
    }
  };
  await press(tabs[0], 'Like videos');
  await press(tabs[0], 'Like songs');
  await both('2', 'Videos', 'Songs');
  await press(tabs[1], 'Like songs');
  await both('3', 'Songs', 'Videos');
  await press(tabs[1], 'Clap');
  await press(tabs[1], 'Clap');
  await tabs[0].getByRole('button', { name: 'Clap 2', pressed: false }).waitFor();
  await sees(tabs[0], `${server.url}/tally.js`);
  await assertPresentable(tabs[0]);

  await follow(tabs[0], 'Dashboard');
  await signIn(tabs[0], adminToken);
  await shows(tabs[0].locator('.badge:first-child'), 'Demo', 'Demo', 'Demo');
});

describe('the dashboard', () => {
  test('goes from an empty server to a working like button', async (t) => {
    const server = await serve(t);
    const page = await dashboard(t, server);
    await sees(page, 'No boards yet');
    await click(page, 'Create your first board');
    await assertPresentable(page);
    await confirm(page, 'Create board');
    const { settings } = await server.call('GET', '/v1/boards/likes');
    assert.deepEqual([settings.user_limit, settings.keys, settings.public], [1, 'url', PUBLIC]);

    await type(page, 'Key', '/a"b');
    await click(page, 'Copy Like button');
    assert.equal(
      await page.evaluate(() => navigator.clipboard.readText()),
      `<script src="${server.url}/tally.js" defer></script>\n` +
        '<tally-like board="likes" key="/a&#34;b" max="1"></tally-like>',
    );
    await click(page, 'Like 0');
    await shows(counts(page), '1', '1', '1');
    await assertPresentable(page);

    await follow(page, 'Boards');
    await shows(page.locator('.board-card .figure'), '1');
    await assertPresentable(page);
    await click(page, 'New board');
    await click(page, 'Create board');
    await sees(page, 'There is already a board named likes');
    await page.getByLabel('Views').check();
    await type(page, 'Your site', 'example.com/blog');
    await confirm(page, 'Create board');
    const views = (await server.call('GET', '/v1/boards/views')).settings;
    assert.deepEqual([views.user_limit_seconds, views.origins], [1800, ['https://example.com']]);
  });

  test('ranks live, by window, by prefix and in pages, and charts history', async (t) => {
    const server = await serve(t);
    await server.call('PATCH', '/v1/boards/plays', { windows: ['day', '7d'] });
    const add = (key, by, time) =>
      server.call('POST', '/v1/boards/plays/increment', { key, by, time });
    await add('<b>old</b>', 9, '2020-02-02T12:00:00Z');
    await add('new', 5);
    const page = await dashboard(t, server, '#/boards/plays');
    await ranks(page, '1 <b>old</b> 9', '2 new 5');
    await sees(page, '5 in 30 days');
    await sees(page, 'Live');
    await add('next', 1200);
    await ranks(page, '1 next 1,200', '2 <b>old</b> 9', '3 new 5');
    await shows(page.locator('.figures dd').first(), '1,214');
    await assertPresentable(page);

    await click(page, 'new');
    await sees(page, '5 in all · rank 3');
    const plotted = () =>
      window.Chart.getChart(document.querySelector('canvas')).data.datasets[0].data;
    await soon(async () => assert.equal(Math.max(...(await page.evaluate(plotted))), 5));
    await soon(async () => {
      await add('next', 1);
      assert.match(await page.locator('.figures dd').last().innerText(), /^[1-9]/);
    });
    await server.call('POST', '/v1/boards/plays/delete', { key: 'next' });

    await page.getByLabel('Window', { exact: true }).selectOption('7d');
    await ranks(page, '1 new 5');
    await page.getByLabel('Window', { exact: true }).selectOption('day');
    await type(page, 'A day in the window', '2020-02-02');
    await ranks(page, '1 <b>old</b> 9');
    await page.getByLabel('Window', { exact: true }).selectOption('');
    await type(page, 'Search by prefix', 'ne');
    await ranks(page, '– new 5');
    await type(page, 'Search by prefix', '');
    for (let n = 0; n < 24; n++) await add(`filler-${n}`, 100);
    await click(page, 'Next');
    await ranks(page, '26 new 5');
  });

  test('sets, hides, merges and deletes a key, each after asking', async (t) => {
    const server = await serve(t);
    for (const [key, by] of Object.entries({ a: 3, b: 2, c: 1 })) {
      await server.call('POST', '/v1/boards/plays/increment', { key, by });
    }
    const page = await dashboard(t, server, '#/boards/plays');
    await click(page, 'Keep daily counts');
    await sees(page, '0 in 30 days');
    await click(page, 'c');
    await click(page, 'Set');
    await type(page, 'Count', '1.5');
    await click(page, 'Save');
    await sees(page, 'A count is a whole number');
    await type(page, 'Count', '9007199254740993');
    await type(page, 'Title', '<i>Sea</i>');
    await confirm(page, 'Save');
    await ranks(page, '1 <i>Sea</i> c 9,007,199,254,740,993', '2 a 3', '3 b 2');
    await assertFitsPhone(page);

    await click(page, 'Hide');
    await confirm(page, 'Hide key');
    await ranks(page, '1 a 3', '2 b 2');
    await type(page, 'Search by prefix', 'c');
    await ranks(page, '– <i>Sea</i> c Hidden 9,007,199,254,740,993');
    await type(page, 'Search by prefix', '');
    await click(page, 'Unhide');
    await confirm(page, 'Unhide key');

    await click(page, 'Delete');
    await page.keyboard.press('Escape');
    await ranks(page, '1 <i>Sea</i> c 9,007,199,254,740,993', '2 a 3', '3 b 2');
    await click(page, 'Delete');
    await confirm(page, 'Delete key');
    await click(page, 'b');
    await click(page, 'Merge');
    await type(page, 'Merge into', 'a');
    await confirm(page, 'Merge keys');
    await ranks(page, '1 a 5');

    await click(page, 'Add a key');
    await type(page.getByRole('dialog'), 'Key', 'a');
    await type(page, 'Count', '8');
    await click(page, 'Save');
    await page.getByRole('dialog').getByRole('alert').waitFor();
    await type(page.getByRole('dialog'), 'Key', 'd');
    await confirm(page, 'Save');
    await ranks(page, '1 d 8', '2 a 5');
  });

  test('edits settings, explains ignored hits, erases a user and deletes a board', async (t) => {
    const server = await serve(t);
    await server.call('POST', '/v1/boards/plays/increment', { key: 'a' });
    const { settings } = await server.call('GET', '/v1/boards/plays');
    const page = await dashboard(t, server, '#/boards/plays/settings');
    await type(page, 'Time zone', 'Europe/Madrid');
    assert.equal(
      await page.locator('.settings :is(.field, fieldset)').count(),
      Object.keys(settings).length,
    );
    await click(page, 'Save settings');
    await page.getByRole('alert').getByText('timezone').waitFor();
    await assertPresentable(page);
    await type(page, 'Time zone', 'UTC');
    await page.getByLabel('Increment', { exact: true }).check();
    await type(page, 'Sites that may count', 'https://example.com, https://example.org');
    await type(page, 'Increments a minute', '30');
    await click(page, 'Save settings');
    await sees(page, 'Settings saved');
    assert.deepEqual((await server.call('GET', '/v1/boards/plays')).settings, {
      ...settings,
      public: ['increment'],
      origins: ['https://example.com', 'https://example.org'],
      public_rate: 30,
    });

    await follow(page, 'Ignored hits');
    await sees(page, 'Nothing was ignored');
    const hit = (key, headers) =>
      server.request('POST', '/v1/boards/plays/increment', { key }, { token: null, headers });
    await hit('<b>a</b>', { origin: 'https://example.com', 'user-agent': 'Googlebot/2.1' });
    await hit('b', { origin: 'https://other.example' });
    await shows(page.locator('.hits .badge'), 'forbidden', 'bot');
    await sees(page, '<b>a</b>');
    await assertPresentable(page);

    await follow(page, 'Settings');
    await server.call('POST', '/v1/boards/plays/increment', { key: 'a', by: 4, user: 'ada' });
    await click(page, 'Erase a user');
    await page.getByRole('dialog').getByRole('textbox').fill('ada');
    await confirm(page, 'Erase user');
    assert.equal((await server.call('GET', '/v1/boards/plays')).total, 1);

    await click(page, 'Delete this board');
    await type(page, 'Type plays to confirm', 'play');
    await click(page, 'Delete board');
    await sees(page, 'That is not the name');
    await type(page, 'Type plays to confirm', 'plays');
    await confirm(page, 'Delete board');
    await sees(page, 'No boards yet');
  });

  test('makes a token, signs in with it, and signs out when it is revoked', async (t) => {
    const server = await serve(t);
    for (const board of ['plays', 'secrets']) await server.call('PATCH', `/v1/boards/${board}`, {});
    const page = await dashboard(t, server, '#/tokens');
    await click(page, 'New token');
    await type(page, 'Name', 'reader');
    await page.getByLabel('Board', { exact: true }).selectOption('plays');
    await page.getByLabel('Increment').uncheck();
    await click(page, 'Create token');
    const token = await page.locator('dialog pre').innerText();
    await confirm(page, 'Done');
    await sees(page, 'plays: read');
    await assertPresentable(page);

    const other = await page.context().newPage();
    await other.goto(server.url);
    await signIn(other, 'not-the-token');
    await other.getByRole('alert').waitFor();
    await assertPresentable(other);
    await signIn(other, token);
    await shows(other.locator('.board-card h2'), 'plays');
    await click(page, 'Revoke reader');
    await confirm(page, 'Revoke token');
    await sees(page, 'No named tokens');
    await other.getByRole('heading', { name: 'Sign in' }).waitFor();

    await click(page, 'Sign out');
    await page.reload();
    await page.getByRole('heading', { name: 'Sign in' }).waitFor();
  });
});
