import assert from 'node:assert/strict';
import { readFileSync, statSync } from 'node:fs';
import { createServer } from 'node:http';
import { once } from 'node:events';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually, startServer, temporaryDirectory } from '../support/server.mjs';
import { clientOf, closed, run, start } from './support.mjs';

test('with no settings it makes a private token, which the commands find', async (t) => {
  const cwd = temporaryDirectory();
  const serve = start(['serve'], { cwd, env: { TALLY_LISTEN: '127.0.0.1:0' } });
  t.after(() => serve.child.kill());
  await eventually(() => assert.match(serve.stdout, /Ready\./));
  const url = serve.stdout.match(/listening on (http:\S+)/)[1];
  const store = join(cwd, 'tally-data');
  const token = readFileSync(join(store, 'admin-token'), 'utf8').trim();
  assert.ok(token.length >= 22);
  assert.equal(statSync(join(store, 'admin-token')).mode & 0o777, 0o600);
  assert.ok(!(serve.stdout + serve.stderr).includes(token), 'the token is in the log');
  assert.doesNotMatch(serve.stdout, /redis:/);

  const tally = clientOf({ url });
  await tally('increment', 'views', '/a', { cwd });
  assert.equal((await tally.json('get', 'views', '--store', store)).total, 1);
  await tally.fails(1, /Set TALLY_TOKEN/, 'get', 'views', '--store', temporaryDirectory());
  assert.equal((await fetch(`${url}/v1/boards/views/counts?key=/a`)).status, 401);
});

test('it listens on loopback unless told otherwise', async () => {
  assert.match((await run(['serve', '--help'])).stdout, /default:\s+127\.0\.0\.1:8259/);
});

test('the generated token lasts across restarts', async () => {
  const first = await startServer({ token: null });
  const token = readFileSync(join(first.store, 'admin-token'), 'utf8').trim();
  await first.stop();
  const second = await first.restart();
  await second.call('GET', '/v1/boards', undefined, { token });
  await second.stop();
});

test('a token found in a file is sent to loopback only', async (t) => {
  const server = await startServer({ token: null });
  await server.stop();
  // This stands in for every other host, as the proxy through which they are reached.
  const seen = [];
  const proxy = createServer((request, response) => {
    seen.push(request.headers.authorization);
    response.end('{"boards":[]}');
  });
  await once(proxy.listen(0, '127.0.0.1'), 'listening');
  t.after(() => proxy.close());
  const url = `http://127.0.0.1:${proxy.address().port}`;
  const env = { http_proxy: url, no_proxy: 'localhost', TALLY_STORE: server.store };
  for (const each of ['http://counts.invalid', 'http://127.0.0.1.invalid', url]) {
    assert.equal((await run(['board', '--url', each], { env })).status, 0);
  }
  assert.deepEqual(seen.map(Boolean), [false, false, true]);
});

test('a second server on one directory is refused, and the first goes on', async () => {
  const server = await startServer();
  const second = await run(['serve', '--store', server.store, '--listen', '127.0.0.1:0']);
  assert.equal(second.status, 1);
  assert.match(second.stderr, /another|in use/i);
  await server.call('POST', '/v1/boards/views/increment', { key: 'k' });
  await server.stop();
});

test('a port that is taken is a failure that names it', async () => {
  const server = await startServer();
  const { host } = new URL(server.url);
  const second = await run(['serve', '--listen', host], { cwd: temporaryDirectory() });
  assert.equal(second.status, 1);
  assert.ok(second.stderr.includes(host), second.stderr);
  await server.stop();
});

test('wrong settings give status 2', async () => {
  for (const [message, ...words] of [
    [/TALLY_TOKEN/, '--store', `postgres://${closed}/tally`],
    [/mysql|store/, '--store', `mysql://${closed}/tally`],
    [/nonsense/, '--trusted-proxy', 'nonsense'],
    [/--max-connections/, '--max-connections', '0'],
    [/redis-listen|nonsense/, '--redis-listen', 'nonsense'],
  ]) {
    const options = { cwd: temporaryDirectory(), env: { TALLY_LISTEN: '127.0.0.1:0' } };
    const { status, stderr } = await run(['serve', ...words], options);
    assert.match(stderr, message);
    assert.equal(status, 2, stderr);
  }
});

test('SIGTERM ends open streams and keeps every acknowledged increment', async () => {
  const server = await startServer();
  const increment = () => server.request('POST', '/v1/boards/views/increment', { key: 'k' });
  await increment();
  const headers = { authorization: `Bearer ${server.token}` };
  const stream = await fetch(`${server.url}/v1/events?total=views`, { headers });
  const ended = stream.text().catch(() => {});
  let acknowledged = 1;
  const load = Array.from({ length: 8 }, async () => {
    while ((await increment().catch(() => ({}))).status === 200) acknowledged++;
  });
  await eventually(() => assert.ok(acknowledged > 50));
  assert.equal(await server.stop(), 0);
  await Promise.all([ended, ...load]);

  const again = await server.restart();
  const { total } = await again.call('GET', '/v1/boards/views');
  assert.ok(total >= acknowledged && total <= acknowledged + load.length, `${total}`);
  await again.stop();
});

test('--demo opens its own boards only, and only while it is given', async () => {
  const demo = await startServer({ args: ['--demo'] });
  const { boards } = await demo.call('GET', '/v1/boards');
  assert.ok(boards.length > 0 && boards.every(({ name }) => name.startsWith('demo-')));
  await demo.call('POST', '/v1/boards/demo-mine/increment', { key: 'k' });
  const statusOf = async (server, path) =>
    (await server.request('GET', path, undefined, { token: null })).status;
  const open = `/v1/boards/${boards[0].name}/top`;
  assert.equal(await statusOf(demo, '/demo'), 200);
  assert.equal(await statusOf(demo, open), 200);
  assert.equal(await statusOf(demo, '/v1/boards/demo-mine/top'), 401);
  await demo.stop();

  const plain = await startServer({ store: demo.store, env: { TALLY_DEMO: 'false' } });
  assert.equal(await statusOf(plain, '/demo'), 404);
  assert.equal(await statusOf(plain, open), 401);
  await plain.stop();
});
