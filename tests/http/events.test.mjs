import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startServer } from '../support/server.mjs';
import {
  asPublic,
  assertError,
  metric,
  newBoard,
  openStream,
  rawConnection,
  requestBytes,
  rows,
  settlesAt,
  times,
} from './support.mjs';

const server = await startServer();
after(() => server.stop());

const counts = (stream) => stream.of('count').map(({ key, count }) => `${key} ${count}`);

test('the current state comes first, and only what changes after it', async () => {
  const { name: board, fill } = await newBoard(server);
  await fill({ 'x/y': 2, b: 5 });
  const stream = await openStream(
    server,
    `counter=${board}/x/y&counter=${board}/none&total=${board}&top=${board}&limit=1`,
  );
  assert.equal(stream.headers['content-type'], 'text/event-stream');
  assert.equal(stream.headers['x-accel-buffering'], 'no');
  await settlesAt(
    () => stream.events,
    [
      { event: 'count', board, key: 'x/y', count: 2 },
      { event: 'count', board, key: 'none', count: 0 },
      { event: 'total', board, total: 7 },
      { event: 'top', board, items: [{ rank: 1, key: 'b', count: 5 }] },
    ],
  );
  await fill({ 'x/y': 1 });
  await settlesAt(
    () => stream.events.slice(4),
    [
      { event: 'count', board, key: 'x/y', count: 3 },
      { event: 'total', board, total: 8 },
    ],
  );
  stream.close();
});

test('under load no subscriber sees an older count after a newer one', async () => {
  const board = await newBoard(server, { public: ['read'] });
  const streams = [];
  await times(10, async () => {
    for (let i = 0; i < 100; i++) {
      const { count } = await board.post('increment', { key: 'a' });
      if (i % 20) continue;
      streams.push([count, await openStream(server, `counter=${board.name}/a`, asPublic())]);
    }
  });
  for (const [acknowledged, stream] of streams) {
    await settlesAt(() => stream.last('count')?.count, 1000);
    const seen = stream.events.map(({ count }) => count);
    assert.ok(seen[0] >= acknowledged && seen.every((count, i) => i === 0 || count > seen[i - 1]));
    stream.close();
  }
});

test('a change costs the same reads however many watch it or other keys', async () => {
  const board = await newBoard(server);
  const quiet = Array.from({ length: 50 }, (_, i) => `&counter=${board.name}/quiet-${i}`).join('');
  const streams = await times(100, () => openStream(server, `counter=${board.name}/a${quiet}`));
  await settlesAt(() => streams.every(({ events }) => events.length === 51), true);
  const before = await metric(server, 'tally_operations_total');
  await board.fill({ a: 1 });
  await settlesAt(() => streams.every((stream) => stream.last('count').count === 1), true);
  assert.ok((await metric(server, 'tally_operations_total')) - before < 10);
  for (const stream of streams) stream.close();
  await settlesAt(() => metric(server, 'tally_stream_topics'), 0);
});

test('a stream follows its page through spellings, a merge and a deletion', async () => {
  const board = await newBoard(server, { keys: 'url' });
  await board.fill({ '/猫': 1, '/new': 10 });
  const watch = (key) =>
    openStream(server, new URLSearchParams({ counter: `${board.name}/${key}` }));
  const stream = await watch('https://example.com/%E7%8C%AB/');
  const expected = [];
  const next = (event) => settlesAt(() => counts(stream), expected.push(event) && expected);
  await next('/猫 1');
  await board.post('merge', { from: '/猫', into: '/new' });
  await next('/猫 11');
  await board.fill({ '/new': 1 });
  await next('/猫 12');
  const later = await watch('/猫');
  await settlesAt(() => counts(later), ['/new 12']);
  await server.call('DELETE', board.path);
  await next('/猫 0');
  await board.fill({ '/猫': 3 });
  await next('/猫 3');
  for (const each of [stream, later]) each.close();
});

test('lists of several windows share a stream, and show titles and hidden keys at once', async () => {
  const board = await newBoard(server, { windows: ['7d'] });
  await board.fill({ fresh: 1 });
  await board.post('set', { key: 'old', count: 9 });
  const [recent, ever] = [`${board.name}/7d/5`, `${board.name}//1`];
  const stream = await openStream(server, `top=${recent}&top=${ever}`);
  const items = (name) => stream.events.findLast(({ list }) => list === name)?.items ?? [];
  await settlesAt(
    () => [rows(items(recent)), rows(items(ever))],
    [[[1, 'fresh', 1]], [[1, 'old', 9]]],
  );
  await board.post('set', { key: 'old', title: 'Old' });
  await settlesAt(() => items(ever)[0].title, 'Old');
  await board.configure({ hidden: ['old'] });
  await settlesAt(() => items(ever)[0].key, 'fresh');
  await board.configure({ windows: [] });
  await settlesAt(() => stream.ended, true);
});

test('a stream ends with its access, and says nothing that came after', async () => {
  const board = await newBoard(server, { public: ['read'] });
  const rights = { [board.name]: ['read'] };
  const { token } = await server.call('POST', '/v1/tokens', { name: 'watcher', rights });
  const [open, named, admin] = await Promise.all(
    [null, token, server.token].map((token) =>
      openStream(server, `total=${board.name}`, { token }),
    ),
  );
  await settlesAt(() => [open, named, admin].map(({ events }) => events.length), [1, 1, 1]);
  await board.configure({ public: [] });
  await board.fill({ a: 1 });
  await settlesAt(() => [open.ended, named.last('total').total], [true, 1]);
  await server.call('DELETE', '/v1/tokens/watcher');
  await settlesAt(() => named.ended, true);
  await board.fill({ a: 1 });
  await settlesAt(() => admin.last('total').total, 2);
  assert.deepEqual([open.events.length, named.events.length], [1, 2]);
  admin.close();
});

test('a subscription is checked like a read', async () => {
  const { name } = await newBoard(server, { public: ['read'] });
  const subscribe = (query, options) =>
    server.request('GET', `/v1/events?${query}`, undefined, options);
  assertError(await subscribe(`total=${name}&top=${name}`, asPublic()), 401, 'unauthorized');
  assertError(await subscribe('total=nowhere', asPublic()), 401, 'unauthorized');
  assertError(await subscribe('total=nowhere'), 404, 'not_found');
  assertError(await subscribe(''), 400, 'invalid', /nothing to watch/);
  assertError(await subscribe(`counter=${name}`), 400, 'invalid', /BOARD\/KEY/);
  assertError(await subscribe(`top=${name}&window=day`), 400, 'invalid', /window/);
  assertError(await subscribe(`top=${name}/day`), 400, 'invalid', /LIMIT/);
  assertError(await subscribe(`total=${name}&`.repeat(101), asPublic()), 400, 'invalid', /100/);
});

test('a proxy that speaks HTTP/1.0 gets the events bare, and nothing else', async () => {
  const { name } = await newBoard(server);
  const connection = await rawConnection(server);
  const old = { version: '1.0', headers: { connection: 'keep-alive' } };
  connection.socket.write(
    `${requestBytes(server, 'GET', `/v1/events?total=${name}`, '', old)}\x00 not HTTP`,
  );
  await settlesAt(
    () => connection.received.split('\r\n\r\n')[1],
    `event: total\ndata: {"board":"${name}","total":0}\n\n`,
  );
  connection.socket.destroy();
});
