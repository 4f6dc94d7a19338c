// Slow and greedy clients cost bounded memory and time, and keep nobody else out.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { eventually, memoryCap, startServer } from '../support/server.mjs';
import {
  assertError,
  exchange,
  metric,
  newBoard,
  openStream,
  rawConnection,
  requestBytes,
  settlesAt,
  times,
} from './support.mjs';

const MIB = 2 ** 20;

async function serverFor(context, args = []) {
  const server = await startServer({ args, prefix: memoryCap });
  context.after(() => server.stop());
  return server;
}

// A board whose top 1,000 is a megabyte.
async function bulkyBoard(server) {
  const board = await newBoard(server);
  const key = (i) => String(i).padEnd(900, 'k');
  await board.fill(Object.fromEntries(Array.from({ length: 1000 }, (_, i) => [key(i), 1])));
  return board;
}

describe('limits', { concurrency: true }, () => {
  test('a head that drips in is timed out, while a quiet stream is kept alive', async (context) => {
    const server = await serverFor(context);
    const stream = await openStream(server, `total=${(await newBoard(server)).name}`);
    const [silent, dripping] = await times(2, () => rawConnection(server));
    dripping.socket.write('GET / HTTP/1.1\r\nslow: ');
    const drip = setInterval(() => dripping.socket.write('a'), 500);
    const [reply] = await dripping.replies(1).finally(() => clearInterval(drip));
    assertError(reply, 408, 'invalid', /header took over/);
    await silent.closed;
    assert.equal(silent.received, '');
    await settlesAt(() => stream.comments > 0 && !stream.ended, true);
  });

  test('unfinished bodies are shed once they fill their room', async (context) => {
    const server = await serverFor(context);
    const board = await newBoard(server);
    const head = requestBytes(server, 'POST', '/v1/read', ' '.repeat(MIB), { token: null });
    const almost = Buffer.from(head.slice(0, -1));
    const clients = await times(200, () => rawConnection(server));
    await Promise.all(
      clients.map(({ socket }) => new Promise((sent) => socket.write(almost, sent))),
    );
    await eventually(() => assert.ok(clients.some(({ received }) => / 503 /.test(received))));
    assert.ok((await metric(server, 'tally_http_buffered_bytes')) <= 160 * MIB);
    await board.post('increment', '{"key":"a"}'.padEnd(MIB));
    for (const { socket } of clients) socket.destroy();
    await settlesAt(() => metric(server, 'tally_http_buffered_bytes'), 0);
  });

  test('a client that reads no replies is sent no more until it does', async (context) => {
    const server = await serverFor(context);
    const board = await bulkyBoard(server);
    const { socket } = await rawConnection(server);
    const top = requestBytes(server, 'GET', `${board.path}/top?limit=1000`);
    socket.removeAllListeners('data').pause();
    socket.end(
      top.repeat(100) + requestBytes(server, 'POST', `${board.path}/increment`, { key: 'z' }),
    );
    await eventually(async () =>
      assert.ok((await metric(server, 'tally_http_buffered_bytes')) > MIB / 4),
    );
    for (let i = 0; i < 20; i++) {
      assert.equal(await board.count('z'), 0);
      assert.ok((await metric(server, 'tally_http_buffered_bytes')) < 20 * MIB);
    }
    socket.resume();
    await settlesAt(() => board.count('z'), 1);
  });

  test('a subscriber that stops reading skips to the latest state, and delays nobody', async (context) => {
    const server = await serverFor(context);
    const board = await bulkyBoard(server);
    const paused = await openStream(server, `top=${board.name}&limit=1000`);
    paused.response.pause();
    const lively = await openStream(server, `counter=${board.name}/a&top=${board.name}&limit=1000`);
    const changes = 40;
    for (let count = 2; count <= changes; count++) {
      await board.post('set', { key: 'a', count });
      await settlesAt(() => lively.last('count')?.count, count);
    }
    assert.ok((await metric(server, 'tally_http_buffered_bytes')) < 3 * MIB);
    paused.response.resume();
    await settlesAt(() => paused.last('top')?.items[0].count, changes);
    assert.ok(paused.events.length < changes / 2, `${paused.events.length} events`);
  });

  test('streams leave connections for writes, and those have a limit too', async (context) => {
    const server = await serverFor(context, ['--max-connections', '20']);
    const control = await rawConnection(server);
    const call = async (...request) => {
      control.socket.write(requestBytes(server, ...request));
      return (await control.replies(1))[0];
    };
    await call('PATCH', '/v1/boards/b', {});
    const statuses = [];
    for (let i = 0; i < 19; i++) statuses.push((await openStream(server, 'total=b')).status);
    assert.deepEqual(statuses, [...Array(18).fill(200), 503]);
    await settlesAt(
      async () => /^tally_http_connections 19$/m.test((await call('GET', '/metrics')).text),
      true,
    );
    const last = await rawConnection(server);
    assertError(await exchange(server, ''), 503, 'unavailable', /20 connections/);
    assert.equal((await call('POST', '/v1/boards/b/increment', { key: 'a' })).status, 200);
    last.socket.destroy();
  });

  test('one visitor behind a proxy cannot take all streams', async (context) => {
    const args = ['--trusted-proxy', '127.0.0.1', '--max-connections-per-address', '3'];
    const server = await serverFor(context, args);
    const board = await newBoard(server, { public: ['read'] });
    const open = (address, token = null) =>
      openStream(server, `total=${board.name}`, {
        token,
        headers: address && { 'x-forwarded-for': address },
      });
    const statuses = async (...from) => (await times(4, () => open(...from))).map((s) => s.status);
    const first = await open('192.0.2.1');
    assert.deepEqual((await statuses('192.0.2.1')).sort(), [200, 200, 429, 429]);
    assert.equal((await open('192.0.2.2')).status, 200);
    assert.deepEqual(await statuses('192.0.2.1', server.token), [200, 200, 200, 200]);
    assert.deepEqual(await statuses(), [200, 200, 200, 200]);
    first.close();
    await settlesAt(async () => (await open('192.0.2.1')).status, 200);
  });
});
