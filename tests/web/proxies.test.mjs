// Runs the set-ups of docs/proxies.md, as written there but on loopback and without TLS.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { chmodSync, readFileSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import {
  adminToken,
  atExit,
  root,
  soak,
  startServer,
  temporaryDirectory,
} from '../support/server.mjs';
import { launch, shows, soon, visitor } from './browser.mjs';
import { counts, PUBLIC, startSite } from './site.mjs';

const manual = readFileSync(join(root, 'docs/proxies.md'), 'utf8');
const blocks = (language) =>
  [...manual.matchAll(new RegExp(`\`\`\`${language}\n([^]*?)\`\`\``, 'g'))].map(([, text]) => text);

// Each gives the command that serves `block` on `port`, with its files in `directory`.
const PROXIES = {
  nginx(block, port, directory) {
    const site = block.replace(/listen .*/, `listen 127.0.0.1:${port};`).replace(/ssl_.*/g, '');
    const temporary = ['client_body', 'proxy', 'fastcgi', 'uwsgi', 'scgi'];
    writeFileSync(
      join(directory, 'nginx.conf'),
      `daemon off; master_process off; pid nginx.pid; events {}
       http { access_log off; ${temporary.map((name) => `${name}_temp_path ${name};`).join(' ')}
       ${site} }`,
    );
    return ['nginx', '-p', directory, '-c', 'nginx.conf', '-e', 'stderr'];
  },
  caddyfile(block, port, directory) {
    const site = block.replace(/^\S+ \{/, `http://127.0.0.1:${port} {\nbind 127.0.0.1`);
    writeFileSync(join(directory, 'Caddyfile'), `{\nadmin off\nauto_https off\n}\n${site}`);
    return ['caddy', 'run', '--config', join(directory, 'Caddyfile')];
  },
};

const setUps = Object.keys(PROXIES).flatMap((language) =>
  blocks(language).map((block) => {
    const path = block.includes('/tally/') ? '/tally' : '';
    return { name: `${language} at ${path}/`, language, block, path };
  }),
);
const bare = 'server {\nlisten 80;\nlocation / { proxy_pass http://127.0.0.1:8259; }\n}';

async function freePort() {
  const probe = createServer().listen(0, '127.0.0.1');
  await once(probe, 'listening');
  const { port } = probe.address();
  await once(probe.close(), 'close');
  return port;
}

async function startProxy(t, { language, block, path }, server) {
  const directory = temporaryDirectory();
  chmodSync(directory, 0o755);
  const port = await freePort();
  const aimed = block.replaceAll('127.0.0.1:8259', new URL(server.url).host);
  const [program, ...args] = PROXIES[language](aimed, port, directory);
  // Debian keeps nginx where only root's PATH looks.
  const env = { PATH: `${process.env.PATH}:/usr/sbin`, HOME: directory };
  const child = spawn(program, args, { env, stdio: ['ignore', 'ignore', 'pipe'] });
  let log = '';
  child.stderr.on('data', (text) => (log += text));
  atExit(() => child.kill('SIGKILL'));
  t.after(() => child.kill('SIGKILL'));
  const url = `http://127.0.0.1:${port}${path}`;
  await soon(async () => assert.ok((await fetch(`${url}/healthz`).catch(() => ({}))).ok, log));
  return url;
}

let browser;
before(async () => (browser = await launch()));
after(() => browser.close());

// A page on another site whose like button works through the proxy, with its stream open.
async function likeThrough(t, setUp) {
  const server = await startServer({ args: ['--trusted-proxy', '127.0.0.1/32'] });
  t.after(() => server.stop());
  await server.call('PATCH', '/v1/boards/likes', { public: PUBLIC, user_limit: 1 });
  const url = await startProxy(t, setUp, server);
  const site = await startSite();
  t.after(() => site.stop());
  site.show(url, '<tally-like board="likes"></tally-like><tally-top board="likes"></tally-top>');
  const page = await (await visitor(t, browser)).newPage();
  await page.goto(`${site.url}/a`);
  await page.getByRole('button', { name: 'Like 0' }).click();
  await shows(counts(page), '1', '1');
  return { server, url, page };
}

const setCount = (server, count) =>
  server.call('POST', '/v1/boards/likes/set', { key: '/a', count });

test('the manual has a host and a sub-path for each proxy', () => {
  assert.deepEqual(
    setUps.map(({ path }) => path),
    ['', '/tally', '', '/tally'],
  );
});

const everySetUp = [
  ...setUps,
  { name: 'a bare proxy_pass', language: 'nginx', block: bare, path: '' },
];

describe('behind a proxy', { concurrency: true }, () => {
  for (const setUp of everySetUp) {
    test(`${setUp.name}: streams, and resumes after a 502 without a reload`, async (t) => {
      const { server, url, page } = await likeThrough(t, setUp);
      if (soak) {
        let requests = 0;
        page.on('request', () => requests++);
        await sleep(130_000);
        assert.equal(requests, 0, 'the idle stream was cut');
      }
      await setCount(server, 2);
      await shows(counts(page), '2', '2');

      // The proxy's error page has no CORS header, so the page sees its read fail.
      const failed = page.waitForEvent('requestfailed', (call) => call.url().endsWith('/read'));
      await server.stop();
      await failed;
      assert.equal((await fetch(`${url}/healthz`)).status, 502);
      if (soak) await sleep(10_000);
      await shows(counts(page), '2', '2');
      const again = await server.restart();
      t.after(() => again.stop());
      await setCount(again, 3);
      await shows(counts(page), '3', '3');
      if (!setUp.path) return;

      // Without its last slash, too.
      await page.goto(url);
      await page.getByLabel('Token', { exact: true }).fill(adminToken);
      await page.keyboard.press('Enter');
      await page.locator('.board-card').getByRole('link').click();
      await page.getByText('Live', { exact: true }).waitFor();
      await page.getByRole('link', { name: 'Embed' }).click();
      await page.getByText(`${url}/tally.js`).first().waitFor();
    });
  }

  for (const setUp of setUps) {
    test(`${setUp.name}: a caller cannot choose the address that limits count by`, async (t) => {
      const server = await startServer({ args: ['--trusted-proxy', '127.0.0.1/32'] });
      t.after(() => server.stop());
      await server.call('PATCH', '/v1/boards/views', { public: PUBLIC, public_rate: 2 });
      const url = await startProxy(t, setUp, server);
      const statuses = [];
      for (let n = 1; n <= 8; n++) {
        const headers = { 'x-forwarded-for': `192.0.2.${n}` };
        const call = { method: 'POST', headers, body: '{"key":"a"}' };
        statuses.push((await fetch(`${url}/v1/boards/views/increment`, call)).status);
      }
      assert.ok(statuses[0] == 200 && statuses.includes(429), `${statuses}`);
    });
  }
});
