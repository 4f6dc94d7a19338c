// Tokens, limits and endings, as a client on the wire meets them.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { eventually, memoryCap } from '../support/server.mjs';
import { encode, openWire, startWithRedis } from './wire.mjs';

let server;
before(async () => (server = await startWithRedis({ prefix: memoryCap })));
after(() => server.stop());

async function open(t, token, to = server) {
  const wire = await openWire(to, token);
  t.after(() => wire.socket.destroy());
  return wire;
}

test('nothing runs without a token, even on a public board', async (t) => {
  await server.call('PATCH', '/v1/boards/open', { public: ['read', 'increment'] });
  const wire = await open(t, null);
  const replies = await wire.pipeline([
    ['ZINCRBY', 'open', 1, 'a'],
    ['AUTH', ''],
    ['AUTH', 'wrong'],
    ['HELLO', 3],
    ['ZSCORE', 'open', 'a'],
    ['AUTH', 'default', server.token],
    ['ZSCORE', 'open', 'a'],
  ]);
  const codes = ['-NOAUTH', '-WRONGPASS', '-WRONGPASS', '-NOAUTH', '-NOAUTH', '+OK', '$-1'];
  assert.deepEqual(
    replies.map((reply) => reply.split(/\s/)[0]),
    codes,
  );
});

test('a named token has its rights only, until it is revoked', async (t) => {
  const rights = { mine: ['read', 'increment'] };
  const { token } = await server.call('POST', '/v1/tokens', { name: 'app', rights });
  const wire = await open(t, token);
  assert.equal(await wire.call('ZINCRBY', 'mine', 1, 'a'), '$1\r\n1\r\n');
  assert.equal(await wire.call('EXISTS', 'mine'), ':1\r\n');
  for (const words of [
    ['ZSCORE', 'other', 'a'],
    ['INCR', 'a'],
    ['DEL', 'mine'],
    ['ZADD', 'mine', 9, 'a'],
  ]) {
    assert.match(await wire.call(...words), /^-NOPERM /, words.join(' '));
  }
  await server.call('DELETE', '/v1/tokens/app');
  assert.match(await wire.call('ZSCORE', 'mine', 'a'), /^-NOAUTH /);
});

test('counts beyond a double stay exact', async (t) => {
  const wire = await open(t);
  await wire.call('ZADD', 'big', '9007199254740992', 'b', '9007199254740992', 'a');
  assert.equal(await wire.call('ZINCRBY', 'big', 1, 'a'), '$16\r\n9007199254740993\r\n');
  await wire.call('HELLO', 3);
  assert.equal(
    await wire.call('ZREVRANK', 'big', 'a', 'WITHSCORE'),
    '*2\r\n:0\r\n,9007199254740993\r\n',
  );
});

test('a command of several members is applied whole or not at all', async (t) => {
  const wire = await open(t);
  await wire.call('ZADD', 'whole', 1, 'a');
  for (const words of [
    ['ZADD', 'whole', 5, 'a', '9223372036854775807', 'b'],
    ['ZADD', 'whole', 5, 'a', 1, ''],
    ['ZREM', 'whole', 'a', '\n'],
  ]) {
    assert.match(await wire.call(...words), /^-ERR /);
    assert.equal(await wire.call('ZSCORE', 'whole', 'a'), '$1\r\n1\r\n');
  }
});

test('DEL empties a board and keeps its settings; plain keys are the board "default"', async (t) => {
  const wire = await open(t);
  await server.call('PATCH', '/v1/boards/pages', { keys: 'url' });
  await wire.pipeline([
    ['ZINCRBY', 'pages', 1, '/a/?x=1'],
    ['INCRBY', 'plain', 4],
  ]);
  assert.equal(await wire.call('ZRANGE', 'pages', 0, -1), '*1\r\n$2\r\n/a\r\n');
  assert.equal(await wire.call('DEL', 'pages'), ':1\r\n');
  const { total, settings } = await server.call('GET', '/v1/boards/pages');
  assert.deepEqual([total, settings.keys], [0, 'url']);
  assert.equal(
    (await server.call('GET', '/v1/boards/default/counts?key=plain')).counts[0].count,
    4,
  );
});

test('reading or deleting what does not exist creates no board', async (t) => {
  const wire = await open(t);
  await wire.pipeline([
    ['DEL', 'ghost'],
    ['ZREM', 'ghost', 'a'],
    ['ZADD', 'ghost', 'XX', 1, 'a'],
    ['ZCARD', 'ghost'],
  ]);
  assert.equal((await server.request('GET', '/v1/boards/ghost')).status, 404);
});

test('what Tally does not do gets a clear error, and the connection goes on', async (t) => {
  const wire = await open(t);
  for (const [words, error] of [
    [['LPUSH', 'a', 1], /unknown command 'LPUSH'/],
    [['EVAL', 'return 1', 0], /no scripts/],
    [['SET', 'a', 1, 'EX', 10], /never expire/],
    [['SET', 'a', 'x'.repeat(2 << 20)], /not an integer/],
    [['ZINCRBY', 'b', 0.5, 'a'], /whole numbers/],
    [['ZRANGE', 'b', 0, 9, 'BYSCORE'], /by index/],
    [['ZINCRBY', 'no spaces', 1, 'a'], /board/],
    [['INCR', 'k'.repeat(1001)], /1,?000/],
    [['TALLY.INCR', 'b', 'a', 1, 'ID'], /syntax error/],
    [['SELECT', 1], /out of range/],
  ]) {
    const [reply, pong] = await wire.pipeline([words, ['PING']]);
    assert.match(reply, /^-ERR /);
    assert.match(reply, error);
    assert.equal(pong, '+PONG\r\n');
  }
});

test('a range that is too long is refused, and works in parts', async (t) => {
  const wire = await open(t);
  const add = (part) => [
    'ZADD',
    'huge',
    ...Array.from({ length: 50_001 }, (_, i) => [i, `${part}${i}`]).flat(),
  ];
  assert.deepEqual(await wire.pipeline([add('a'), add('b')]), [':50001\r\n', ':50001\r\n']);
  const [all, first, rest] = await wire.pipeline(
    [
      [0, -1],
      [0, 19_999],
      [-90_000, -1],
    ].map((ends) => ['ZRANGE', 'huge', ...ends]),
  );
  assert.match(all, /^-ERR .*100,?000/);
  assert.ok(first.startsWith('*20000\r\n$2\r\na0\r\n$2\r\nb0\r\n'));
  assert.ok(rest.startsWith('*90000\r\n'));
});

test('an HTTP request is dropped, body and all', async (t) => {
  const wire = await open(t, null);
  const body = `AUTH ${server.token}\r\nINCR smuggled\r\n`;
  wire.socket.write(`POST / HTTP/1.1\r\nHost: localhost\r\n\r\n${body}`);
  assert.equal(await wire.rest(), '');
  assert.equal(await (await open(t)).call('GET', 'smuggled'), '$-1\r\n');
});

test('a command past the limits is refused as soon as it is announced', async (t) => {
  for (const [token, bytes] of [
    [null, '*1000\r\n'],
    [null, '*2\r\n$4\r\nAUTH\r\n$100000\r\n'],
    [server.token, '*1000000\r\n'],
    [server.token, '*2\r\n$4\r\nECHO\r\n$999999999\r\n'],
    [server.token, 'x'.repeat(1 << 20)],
  ]) {
    const wire = await open(t, token);
    wire.socket.write(bytes);
    assert.match(await wire.rest(), /^-ERR Protocol error: [^\n]*\n$/);
  }
});

test('a client that does not read is held back, and loses nothing', async (t) => {
  const [slow, other] = [await open(t), await open(t)];
  const members = Array.from({ length: 1000 }, (_, i) => [1, `${i}`.padEnd(1000, 'x')]);
  await other.call('ZADD', 'wide', ...members.flat());
  // Each round's reply is 1 MB, and the server holds 64 MiB of them.
  const rounds = 150;
  slow.socket.end((encode(['ZRANGE', 'wide', 0, -1]) + encode(['INCR', 'rounds'])).repeat(rounds));
  const done = async () => Number((await other.call('GET', 'rounds')).split('\r\n')[1]);
  await eventually(async () => assert.ok((await done()) >= 60), 25_000);
  for (let i = 0; i < 100; i++) await other.call('INCR', 'bystander');
  assert.ok((await done()) < rounds);

  let tail = '';
  for await (const chunk of slow.socket) tail = (tail + chunk.subarray(-9)).slice(-9);
  assert.ok(tail.endsWith(`:${rounds}\r\n`));
});

test('one connection too many is told so', async (t) => {
  const small = await startWithRedis({ args: ['--max-connections', '2'] });
  t.after(() => small.stop());
  const [first] = [await open(t, small.token, small), await open(t, small.token, small)];
  assert.equal(await (await open(t, null, small)).rest(), '-ERR max number of clients reached\r\n');
  assert.equal(await first.call('QUIT'), '+OK\r\n');
  await first.rest();
  await eventually(async () =>
    assert.equal(await (await open(t, small.token, small)).call('PING'), '+PONG\r\n'),
  );
});

for (const signal of ['SIGTERM', 'SIGKILL']) {
  test(`every increment that was answered survives ${signal}`, async (t) => {
    const first = await startWithRedis();
    const [idle, busy] = [await open(t, first.token, first), await open(t, first.token, first)];
    busy.socket.write(encode(['INCR', 'n']).repeat(300_000));
    await busy.read(1);
    const stopped = first.stop(signal);
    let answered = 1;
    try {
      while ((await busy.read(1))[0] === `:${answered + 1}\r\n`) answered++;
    } catch {
      // The connection has ended, as it must.
    }
    assert.equal(await idle.rest(), '');
    assert.equal(await stopped, signal === 'SIGTERM' ? 0 : null);

    const second = await first.restart();
    t.after(() => second.stop());
    const { total } = await second.call('GET', '/v1/boards/default');
    // Stopping in good order also answers all that it applied.
    assert.ok(
      signal === 'SIGTERM' ? total === answered : total >= answered,
      `${total} of ${answered}`,
    );
  });
}
