import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { gzipSync } from 'node:zlib';
import { startServer } from '../support/server.mjs';
import { assertAccessible, launch, shows, soon, visitor } from './browser.mjs';
import { counts, PUBLIC, startSite } from './site.mjs';

let browser, server, site;
before(async () => {
  [browser, server, site] = await Promise.all([launch(), startServer(), startSite()]);
});
after(() => Promise.all([browser.close(), server.stop(), site.stop()]));

let boards = 0;

// A new public board with these counts.
async function board(settings = {}, initial = {}) {
  const name = `board-${++boards}`;
  const path = `/v1/boards/${name}`;
  await server.call('PATCH', path, { public: PUBLIC, ...settings });
  const set = (key, count, title) => server.call('POST', `${path}/set`, { key, count, title });
  for (const [key, count] of Object.entries(initial)) await set(key, count);
  const stored = async () => {
    const { items } = await server.call('GET', `${path}/top?limit=100`);
    return Object.fromEntries(items.map(({ key, count }) => [key, count]));
  };
  const holds = (expected) => soon(async () => assert.deepEqual(await stored(), expected));
  return { name, path, set, holds };
}

// `page.calls` lists the last part of each API path called. `prepare` runs before loading.
async function open(t, body, { path = '/a', lang, prepare, ...options } = {}) {
  site.show(server.url, body, lang);
  const page = await (await visitor(t, browser, options)).newPage();
  page.calls = [];
  page.on('request', (request) => {
    const { pathname } = new URL(request.url());
    if (pathname.startsWith('/v1/')) page.calls.push(pathname.split('/').pop());
  });
  await prepare?.(page);
  await page.goto(site.url + path);
  return page;
}

const like = ({ name }, more = '') => `<tally-like board="${name}" ${more}></tally-like>`;
const count = ({ name }, more = '') => `<tally-count board="${name}" ${more}></tally-count>`;
const top = ({ name }, more = '') => `<tally-top board="${name}" ${more}></tally-top>`;
const button = (page, name, pressed) => page.getByRole('button', { name, pressed, exact: true });
const storage = (page) => page.evaluate(() => Object.keys(localStorage));

// Lets the server answer the next call that matches, but keeps the answer until `release()`.
async function holdReply(page, pattern) {
  let release, answer;
  const released = new Promise((resolve) => (release = resolve));
  const answered = new Promise((resolve) => (answer = resolve));
  const hold = async (route) => {
    const response = await route.fetch();
    answer();
    await released;
    await route.fulfill({ response });
  };
  await page.route(pattern, hold, { times: 1 });
  return { release, answered };
}

// Headless tabs are always visible, so the page is told otherwise.
const pretend = ([property, value, event]) => {
  Object.defineProperty(document, property, { value, configurable: true });
  if (event) document.dispatchEvent(new Event(event));
};

test('the script is at most 4 KB gzipped', async () => {
  const { text } = await server.request('GET', '/tally.js');
  const bytes = gzipSync(text).length;
  assert.ok(text.includes('tally-like') && bytes <= 4096, `${bytes} bytes`);
});

describe('<tally-like>', () => {
  test('likes, remembers it, and unlikes, by keyboard too', async (t) => {
    const likes = await board({ user_limit: 1, origins: [site.url] }, { '/a': 7 });
    const page = await open(t, like(likes, 'label="Me gusta"'));
    await button(page, 'Me gusta 7', false).waitFor();
    assert.deepEqual(await storage(page), []);
    await page.keyboard.press('Tab');
    const outline = await page.locator('button').evaluate((b) => getComputedStyle(b).outlineStyle);
    assert.notEqual(outline, 'none');
    await page.keyboard.press('Space');
    await likes.holds({ '/a': 8 });

    await page.reload();
    await button(page, 'Me gusta 8', true).press('Enter');
    await likes.holds({ '/a': 7 });
    await button(page, 'Me gusta 7', false).waitFor();
    assert.deepEqual(await page.context().cookies(), []);
  });

  test('ends right after a burst of presses, with or without max', async (t) => {
    const likes = await board({ user_limit: 1 });
    const claps = await board({ user_limit: 5 });
    const buttons = [likes, claps].flatMap((each, index) => [
      like(each, 'key="unsaid"'),
      like(each, `key="said" max="${index ? 5 : 1}"`),
    ]);
    const page = await open(t, buttons.join(''));
    await shows(counts(page), '0', '0', '0', '0');
    await page.locator('button').evaluateAll((all) => {
      for (let press = 0; press < 7; press++) all.forEach((each) => each.click());
    });
    await claps.holds({ said: 5, unsaid: 5 });
    await soon(() => assert.equal(page.calls.filter((call) => call == 'undo').length, 6));
    await likes.holds({ said: 1, unsaid: 1 });
    await shows(counts(page), '1', '1', '5', '5');
  });

  test('counts every press on a board with no limit, and stores nothing', async (t) => {
    const presses = await board();
    const page = await open(t, like(presses));
    await shows(counts(page), '0');
    await page.locator('button').click({ clickCount: 3 });
    await presses.holds({ '/a': 3 });
    await button(page, 'Like 3', true).waitFor();
    assert.deepEqual(await storage(page), []);
  });

  test('shows a press at once, and takes it back when refused', async (t) => {
    const likes = await board({ user_limit: 1, public: ['read'] }, { '/a': 7 });
    const page = await open(t, like(likes));
    const reply = await holdReply(page, '**/increment');
    await button(page, 'Like 7', false).click();
    await button(page, 'Like 8', true).waitFor();
    reply.release();
    await button(page, 'Like 7', false).waitFor();
  });

  test('shows 8, never 9, when the event overtakes the reply', async (t) => {
    const likes = await board({ user_limit: 1 }, { '/a': 7 });
    const page = await open(t, like(likes) + count(likes, 'total'));
    await shows(counts(page), '7', '7');
    await counts(page)
      .first()
      .evaluate((node) => {
        window.seen = new Set();
        const record = () => window.seen.add(node.textContent);
        new MutationObserver(record).observe(node, { childList: true });
      });
    const reply = await holdReply(page, '**/increment');
    await page.locator('button').click();
    await shows(counts(page), '8', '8');
    reply.release();
    await likes.set('/a', 20);
    await shows(counts(page), '20', '20');
    const seen = await page.evaluate(() => [...window.seen]);
    assert.deepEqual(
      seen.filter((text) => text != '7'),
      ['8', '20'],
    );
  });

  test('shows no false 0 while the server is down, and recovers', async (t) => {
    const likes = await board({ user_limit: 1 }, { '/a': 7 });
    const prepare = (page) => page.route('**/v1/**', (route) => route.abort());
    const page = await open(t, like(likes) + count(likes), { prepare });
    await page.locator('button').click();
    await soon(() => assert.ok(page.calls.includes('increment')));
    await button(page, 'Like', false).waitFor();
    await shows(counts(page), '', '');
    await page.unrouteAll();
    await shows(counts(page), '7', '7');
  });

  test('works with storage blocked, and keeps still under reduced motion', async (t) => {
    const likes = await board({ user_limit: 1 });
    const prepare = (page) =>
      page.addInitScript(() => {
        Object.defineProperty(window, 'localStorage', { get: () => JSON.parse('blocked') });
      });
    const page = await open(t, like(likes), { prepare });
    const animations = () =>
      page.locator('button').evaluate((node) => {
        const running = () => node.getAnimations({ subtree: true });
        running().forEach((animation) => animation.cancel());
        node.click();
        return running().length;
      });
    await shows(counts(page), '0');
    assert.ok((await animations()) > 0);
    await likes.holds({ '/a': 1 });
    await page.emulateMedia({ reducedMotion: 'reduce' });
    assert.equal(await animations(), 0);
    await likes.holds({ '/a': 0 });
  });
});

describe('which page this is', () => {
  test('a URL board keeps its parameters, and an exact board gets only the path', async (t) => {
    const urls = await board({ keys: 'url', keep_query: ['p'] });
    const exact = await board();
    const body = count(urls, 'increment') + count(exact, 'increment');
    const page = await open(t, body, { path: '/猫/?fbclid=secret&p=2#top' });
    await urls.holds({ '/猫?p=2': 1 });
    await exact.holds({ '/%E7%8C%AB/': 1 });
    await urls.set('/%E7%8C%AB?p=2', 40);
    await shows(counts(page), '40', '1');
    assert.deepEqual(page.calls.sort(), ['events', 'increment', 'increment', 'read']);
    assert.deepEqual(await storage(page), []);
  });

  test('a merged page follows the key that it was merged into', async (t) => {
    const views = await board({ keys: 'url' }, { '/old': 2, '/new': 3 });
    await server.call('POST', `${views.path}/merge`, { from: '/old', into: '/new' });
    const page = await open(t, count(views), { path: '/old' });
    await shows(counts(page), '5');
    await views.set('/new', 6);
    await shows(counts(page), '6');
  });

  for (const navigationApi of [true, false]) {
    const how = `${navigationApi ? 'with' : 'without'} the Navigation API`;
    test(`a single-page app moves on while a reply is late, ${how}`, async (t) => {
      const likes = await board({ user_limit: 1 }, { '/a': 7, '/b': 30 });
      const views = await board();
      let reply;
      const prepare = async (page) => {
        if (!navigationApi) await page.addInitScript(() => (window.navigation = undefined));
        reply = await holdReply(page, '**/read');
      };
      const page = await open(t, like(likes) + count(views, 'increment'), { prepare });
      await reply.answered;
      await page.evaluate(() => history.pushState(null, '', '/b'));
      await shows(counts(page), '30', '1');
      reply.release();
      await page.evaluate(() => history.replaceState(null, '', '/b?sort=new#top'));
      await page.locator('button').click();
      await likes.holds({ '/a': 7, '/b': 31 });
      await shows(counts(page), '31', '1');
      await page.goBack();
      await shows(counts(page).first(), '7');
    });
  }
});

describe('<tally-count>', () => {
  test('a list of 20 is one read and one stream, and adds nothing', async (t) => {
    const initial = Object.fromEntries(Array.from({ length: 20 }, (_, n) => [`k ${n}+&`, n + 1]));
    const views = await board({ windows: ['day'] }, initial);
    const list = Object.keys(initial).map((key) => count(views, `data-key="${key}"`));
    const page = await open(
      t,
      list.join('') + top(views, 'limit="1"') + top(views, 'window="day"'),
    );
    await shows(counts(page), ...Object.values(initial).map(String), '20');
    assert.deepEqual(page.calls, ['read', 'events']);
    await views.holds(initial);
    await views.set('k 0+&', 99);
    await shows(counts(page).first(), '99');
  });

  test('250 counters all show, and a private board spoils only its own', async (t) => {
    const views = await board({}, { k0: 1, k249: 2 });
    const closed = await board({ public: [] }, { '/a': 5 });
    const many = Array.from({ length: 250 }, (_, n) => count(views, `key="k${n}"`));
    const page = await open(t, count(closed) + top(closed) + many.join(''));
    await shows(counts(page), '', '1', ...Array(248).fill('0'), '2');
    await soon(() => assert.ok(page.calls.includes('top')));
    await views.set('k0', 3);
    await shows(counts(page).nth(1), '3');
  });

  test('a view counts once, and once per visitor where the board says so', async (t) => {
    const views = await board();
    const unique = await board({ user_limit: 1, user_limit_seconds: 1800 });
    const body = count(views, 'increment').repeat(2) + count(unique, 'increment total');
    const page = await open(t, body);
    await shows(counts(page), '1', '1', '1');
    await page.reload();
    await shows(counts(page), '2', '2', '1');
    await soon(() => assert.equal(page.calls.filter((call) => call == 'increment').length, 4));
    await views.holds({ '/a': 2 });
    await unique.holds({ '/a': 1 });
  });

  test('a prerendered page counts when it is opened, and not before', async (t) => {
    const views = await board();
    const prepare = (page) => page.addInitScript(pretend, ['prerendering', true]);
    const page = await open(t, count(views, 'increment'), { prepare });
    await page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 200)));
    assert.deepEqual(page.calls, []);
    await page.evaluate(pretend, ['prerendering', false, 'prerenderingchange']);
    await views.holds({ '/a': 1 });
  });

  test('numbers are exact, short on request, and in the language around them', async (t) => {
    const views = await board({}, { near: 999_999 });
    await server.call('POST', `${views.path}/set`, '{"key":"big","count":9007199254740993}');
    const near = ['compact', '', 'lang="en"', 'lang="not_a_tag"'];
    const body = near.map((more) => count(views, `key="near" ${more}`)).join('');
    const english = `<p lang="en">${count(views, 'key="near" compact')}${top(views, 'limit="1"')}`;
    const page = await open(t, body + count(views, 'key="big"') + english, { lang: 'de' });
    const inGerman = ['999.999', '999.999', '999,999', '999,999', '9.007.199.254.740.993'];
    await shows(counts(page), ...inGerman, '1M', '9,007,199,254,740,993');
  });
});

describe('<tally-top>', () => {
  test('reorders live, links only to this site, and keeps markup as text', async (t) => {
    const markup = '<img src=x onerror=alert(1)>';
    const unsafe = ['//other.example', '/\\other.example', 'javascript:x', markup];
    const views = await board({}, Object.fromEntries(unsafe.map((key, n) => [key, 9 - n])));
    await views.set('/post', 1, '<b>A post</b>');
    const page = await open(t, top(views) + like(views, `label="${markup}"`));
    const labels = page.locator('[part=label]');
    await shows(labels, ...unsafe, '<b>A post</b>');
    await views.set('/post', 50);
    await shows(labels, '<b>A post</b>', ...unsafe);
    await shows(page.getByRole('link'), '<b>A post</b>');
    assert.equal(await page.getByRole('link').getAttribute('href'), '/post');
    assert.equal(await page.locator('img, b').count(), 0);
    // Styled, although the site allows no inline style.
    const radius = await page.locator('button').evaluate((b) => getComputedStyle(b).borderRadius);
    assert.equal(radius, '32px');
    await assertAccessible(page);
  });
});

describe('many tabs', () => {
  test('a hidden tab gives up its stream, and is current when shown', async (t) => {
    const views = await board({}, { '/a': 1 });
    const page = await open(t, count(views) + top(views));
    await shows(counts(page), '1', '1');
    const closed = page.waitForEvent('requestfailed', (call) => call.url().includes('/events'));
    await page.evaluate(pretend, ['hidden', true, 'visibilitychange']);
    await closed;
    await views.set('/a', 2);
    await shows(counts(page), '1', '1');
    await page.evaluate(pretend, ['hidden', false, 'visibilitychange']);
    await shows(counts(page), '2', '2');
  });

  test("a like shows as the visitor's own in their other window", async (t) => {
    const likes = await board({ user_limit: 1 }, { '/a': 7 });
    const first = await open(t, like(likes) + top(likes));
    const second = await first.context().newPage();
    await second.goto(first.url());
    for (const page of [first, second]) await shows(counts(page), '7', '7');
    await button(first, 'Like 7', false).click();
    await button(second, 'Like 8', true).click();
    await button(first, 'Like 7', false).waitFor();
  });

  test('eight visible windows of 20 counters share six connections', async (t) => {
    const views = await board({}, { k0: 1 });
    const body = Array.from({ length: 20 }, (_, n) => count(views, `key="k${n}"`)).join('');
    const pages = [await open(t, body)];
    while (pages.length < 8) {
      const page = await pages[0].context().newPage();
      await page.goto(`${site.url}/a`);
      await shows(counts(page).first(), '1');
      pages.push(page);
    }
    await views.set('k0', 2);
    for (const page of pages) await shows(counts(page).first(), '2');
  });
});
