// Stock clients, with their default settings, on every store.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { after, before, describe, test } from 'node:test';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { Redis } from 'ioredis';
import { createClient } from 'redis';
import { eventually } from '../support/server.mjs';
import { onEveryStore } from '../support/stores.mjs';
import { startWithRedis } from './wire.mjs';

const urlOf = (server) => `redis://default:${server.token}@127.0.0.1:${server.redisPort}`;

async function run(program, words, input = '') {
  const running = promisify(execFile)(program, words);
  running.child.stdin.on('error', () => {}).end(input);
  return (await running).stdout;
}

// The replies of an ioredis pipeline or transaction, with each error as its message.
const repliesOf = async (batch) =>
  (await batch.exec()).map(([error, reply]) => error?.message ?? reply);

onEveryStore(({ fresh }) => {
  let server;
  let client;
  before(async () => {
    server = await startWithRedis(await fresh());
    client = new Redis(urlOf(server));
  });
  after(async () => {
    client.disconnect();
    await server.stop();
  });

  test('a read in a pipeline sees the writes before it and none after', async () => {
    const batch = client.pipeline().get('n').incr('n').get('n').incrby('n', 9).mget('n', 'none');
    batch.set('n', 3).decr('n').del('n').exists('n');
    assert.deepEqual(await repliesOf(batch), [null, 1, '1', 10, ['10', null], 'OK', 2, 1, 0]);
  });

  test('a sorted set is a board that HTTP also sees', async () => {
    assert.equal(await client.zadd('plays', 5, 'a', 7, 'b', 1, 'c'), 3);
    assert.equal(await client.zincrby('plays', 4, 'a'), '9');
    assert.equal(await client.zrem('plays', 'c', 'none'), 1);
    await server.call('POST', '/v1/boards/plays/increment', { key: 'b' });
    await eventually(async () => {
      assert.deepEqual(await client.zrevrange('plays', 0, -1), ['a', 'b']);
      assert.deepEqual(await client.zmscore('plays', 'a', 'b', 'c'), ['9', '8', null]);
      assert.equal(await client.zrank('plays', 'a'), 1);
      assert.equal(await client.zcard('plays'), 2);
      assert.equal((await server.call('GET', '/v1/boards/plays')).total, 17);
    });
  });

  test('a command that fails in a transaction fails alone', async () => {
    const batch = client.multi().incrby('m', 2).incrby('m', '9223372036854775807').incr('m');
    assert.deepEqual(await repliesOf(batch), [2, 'ERR increment or decrement would overflow', 3]);
  });

  test('TALLY.INCR counts once for each id, and for each user', async () => {
    const increment = (...words) => client.call('TALLY.INCR', ...words);
    assert.equal(await increment('views', 'a', 5, 'ID', 'r1'), 5);
    assert.equal(await increment('views', 'a', 5, 'ID', 'r1'), 5);
    await assert.rejects(increment('views', 'a', 6, 'ID', 'r1'), /ERR id_conflict: /);
    await server.call('PATCH', '/v1/boards/likes', { user_limit: 1 });
    const likes = ['u1', 'u1', 'u2'].map((user) => increment('likes', 'a', 1, 'USER', user));
    assert.deepEqual(await Promise.all(likes), [1, 1, 2]);
  });
});

describe('stock clients', () => {
  let server;
  before(async () => (server = await startWithRedis()));
  after(() => server.stop());

  for (const RESP of [2, 3]) {
    test(`node-redis over RESP${RESP}`, async (t) => {
      const client = await createClient({ url: urlOf(server), name: 'app', RESP }).connect();
      t.after(() => client.destroy());
      const board = `node${RESP}`;
      assert.equal(await client.zAdd(board, [{ value: 'a', score: 1 }]), 1);
      assert.equal(await client.zIncrBy(board, 2, 'b'), 2);
      assert.deepEqual(await client.zRangeWithScores(board, 0, 0, { REV: true }), [
        { value: 'b', score: 2 },
      ]);
      const batch = client.multi().zRevRank(board, 'a').zIncrBy(board, 5, 'a').zScore(board, 'z');
      assert.deepEqual(await batch.exec(), [0, 6, null]);
      assert.deepEqual(await client.zRankWithScore(board, 'a'), { rank: 1, score: 6 });
      await assert.rejects(client.expire(board, 10), /never expire/);
      assert.equal(await client.clientGetName(), 'app');
    });
  }

  test('redis-py', async () => {
    const script = fileURLToPath(new URL('redis_py_client.py', import.meta.url));
    assert.equal(await run('/usr/bin/python3', [script, urlOf(server)]), 'done\n');
  });

  test('redis-cli, by arguments and by pipe', async () => {
    const cli = (words, input) => run('redis-cli', ['-u', urlOf(server), ...words], input);
    assert.match(
      await cli(['--pipe'], 'ZINCRBY cli 2 "a b"\r\n'.repeat(5000)),
      /errors: 0, replies: 5000/,
    );
    assert.equal(await cli(['ZRANGE', 'cli', '0', '-1', 'WITHSCORES']), 'a b\n10000\n');
    assert.equal(await cli(['-3', '--no-raw', 'ZSCORE', 'cli', 'a b']), '(double) 10000\n');
    assert.match(await cli(['-3', 'INFO', 'persistence']), /^# Persistence\r\nloading:0\r\n\s*$/);
  });
});
