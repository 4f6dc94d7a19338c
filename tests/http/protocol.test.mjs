// HTTP itself, on bare sockets.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { startServer } from '../support/server.mjs';
import {
  assertError,
  exchange,
  metric,
  newBoard,
  openStream,
  rawConnection,
  requestBytes,
  settlesAt,
} from './support.mjs';

const server = await startServer();
after(() => server.stop());

const increment = (board, body = { key: 'a' }, options = {}) =>
  requestBytes(server, 'POST', `${board.path}/increment`, body, options);
const chunked = { headers: { 'transfer-encoding': 'chunked' } };
const chunk = (text) => `${text.length.toString(16)}\r\n${text}\r\n`;

test('a pipelined read sees the writes before it and none after', async () => {
  const board = await newBoard(server);
  const read = requestBytes(server, 'GET', `${board.path}/counts`);
  const { socket, replies } = await rawConnection(server);
  socket.write((increment(board).repeat(2) + increment(board, '{') + read.repeat(2)).repeat(50));
  assert.deepEqual(
    (await replies(250)).map(({ status, json }) => json.count ?? json.total ?? status),
    Array.from({ length: 50 }, (_, i) => [2 * i + 1, 2 * i + 2, 400, 2 * i + 2, 2 * i + 2]).flat(),
  );
  socket.destroy();
});

test('pipelined writes share their commits', async () => {
  const board = await newBoard(server);
  const before = await metric(server, 'tally_batches_total');
  const { socket, replies } = await rawConnection(server);
  socket.write(increment(board).repeat(200));
  assert.equal((await replies(200)).at(-1).json.count, 200);
  assert.ok((await metric(server, 'tally_batches_total')) - before < 20);
  socket.destroy();
});

test('a chunked request may arrive a few bytes at a time', async () => {
  const board = await newBoard(server);
  const bytes = `${increment(board, '', chunked)}${chunk('{"key"')}${chunk(':"a"}')}0\r\n\r\n\r\n`;
  const { socket, replies } = await rawConnection(server);
  for (const piece of bytes.repeat(2).match(/.{1,7}/gs)) {
    socket.write(piece);
    await sleep(1);
  }
  assert.equal((await replies(2))[1].json.count, 2);
  socket.destroy();
});

test('a client that expects it is told to continue, unless its body is too large', async () => {
  const board = await newBoard(server);
  const expecting = (length) =>
    increment(board, '', { headers: { expect: '100-continue', 'content-length': length } });
  const { socket, replies } = await rawConnection(server);
  socket.write(expecting(11));
  assert.equal((await replies(1))[0].status, 100);
  socket.write(`{"key":"a"}${expecting(2 ** 40)}`);
  assert.deepEqual(
    (await replies(2)).map(({ status }) => status),
    [200, 413],
  );
});

test('HEAD gives the head of GET and no body', async () => {
  const board = await newBoard(server);
  for (const path of [`${board.path}/top`, '/tally.js', '/nothing']) {
    const { socket, closed } = await rawConnection(server);
    let received = '';
    socket.on('data', (text) => (received += text));
    socket.end(requestBytes(server, 'HEAD', path));
    await closed;
    const { length } = Buffer.from((await server.request('GET', path)).text);
    assert.match(received, new RegExp(`Content-Length: ${length}\r\n.*\r\n\r\n$`, 's'));
  }
});

test('HTTP/1.0 closes after its reply unless it asks to be kept', async () => {
  const board = await newBoard(server);
  const old = (headers) => increment(board, { key: 'a' }, { version: '1.0', headers });
  const { socket, replies, closed } = await rawConnection(server);
  socket.write(old({ connection: 'keep-alive' }) + old() + old());
  const [kept, last] = await replies(2);
  assert.match(kept.head, /Connection: keep-alive/);
  assert.match(last.head, /Connection: close/);
  await closed;
  assert.equal(await board.count('a'), 2);
});

test('a client that has closed its side gets its replies, and a cut request does not count', async () => {
  const board = await newBoard(server);
  const { socket, replies, closed } = await rawConnection(server);
  socket.end(increment(board).repeat(600) + increment(board, '{"key":"a"}  ').slice(0, -1));
  assertError((await replies(601)).at(-1), 400, 'invalid', /cut short/);
  await closed;
  assert.equal(await board.count('a'), 600);
});

test('a request whose end is in doubt is refused, and ends the connection', async () => {
  const board = await newBoard(server);
  const withHeaders = (headers) => increment(board, { key: 'a' }, { headers });
  for (const bytes of [
    withHeaders({ 'transfer-encoding': 'chunked' }),
    withHeaders({ 'transfer-encoding': 'gzip' }),
    withHeaders({ 'Content-Length': 12 }),
    withHeaders({ 'content-length': -1 }),
    `${increment(board, '', chunked)}zz\r\n`,
    '\x16\x03\x01\x02\x00\x01\x00\x01',
  ]) {
    const { socket, replies, closed } = await rawConnection(server);
    socket.write(bytes + increment(board));
    assertError((await replies(1))[0], 400, 'invalid', /HTTP/);
    await closed;
  }
  assert.equal(await board.count('a'), 0);
});

test('a head, a chunked body and a chunk line have limits', async () => {
  const board = await newBoard(server);
  for (const bytes of [
    `GET /${'a'.repeat(70_000)}`,
    `GET / HTTP/1.1\r\n${'a: b\r\n'.repeat(20_000)}`,
    increment(board, '', chunked) + chunk(' '.repeat(65_536)).repeat(17),
    `${increment(board, '', chunked)}1;${'a'.repeat(200_000)}`,
  ]) {
    assertError(await exchange(server, bytes), 413, 'too_large');
  }
});

test('a request may name the whole URL', async () => {
  const reply = await exchange(server, requestBytes(server, 'GET', 'http://tally:80/healthz'));
  assert.equal(reply.status, 200);
});

test('stopping answers or refuses each request, and ends streams', async () => {
  const own = await startServer();
  const board = await newBoard(own);
  const stream = await openStream(own, `total=${board.name}`);
  const [idle, busy] = [await rawConnection(own), await rawConnection(own)];
  busy.socket.write(increment(board).repeat(20_000));
  await busy.replies(1);
  assert.equal(await own.stop(), 0);
  await Promise.all([idle.closed, busy.closed, settlesAt(() => stream.ended, true)]);
  const restarted = await own.restart();
  assert.ok((await board.count('a')) >= busy.received.match(/ 200 OK/g).length);
  await restarted.stop();
});
