import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { Redis } from 'ioredis';
import { startPeer } from '../../bench/support/servers.mjs';
import { startServer } from '../support/server.mjs';
import { clientOf, numberedCounts } from './support.mjs';

const [server, peer] = await Promise.all([startServer(), startPeer()]);
const tally = clientOf(server);
const redis = new Redis({ host: '127.0.0.1', port: peer.redisPort, password: peer.token, db: 2 });
const from = ['--from', `redis://:${peer.token}@127.0.0.1:${peer.redisPort}/2`];
after(() => Promise.all([redis.disconnect(), peer.stop(), server.stop()]));

test('reads a sorted set of many pages', async () => {
  const counts = numberedCounts(5000);
  const rows = counts.trim().split('\n').slice(1);
  await redis.zadd('views', ...rows.flatMap((row) => row.split(',').reverse()));
  await tally('import', 'views', ...from);
  assert.equal(await tally('export', 'views'), counts);
});

test('reads a hash, and plain keys by their prefix', async () => {
  await redis.hset('h', 'a', '9007199254740993', 'b', '-2');
  await tally('import', 'hash', ...from, '--redis-key', 'h');
  assert.equal(await tally('export', 'hash'), 'key,count\na,9007199254740993\nb,-2\n');

  await redis.mset('[v]:/a', '3', '[v]:/b', '4', 'v:/c', '5');
  await redis.lpush('[v]:list', '6');
  await tally('import', 'plain', ...from, '--redis-key', '[v]:*');
  assert.equal(await tally('export', 'plain'), 'key,count\n/a,3\n/b,4\n');
});

test('refuses what is no exact count, and shows no password', async () => {
  await redis.zadd('fraction', 1, 'a', 1.5, 'b');
  await redis.zadd('rounded', '9007199254740993', 'a');
  await tally.fails(1, /"b" in Redis: .*not a whole number/, 'import', 'fraction', ...from);
  await tally.fails(1, /too large to be exact/, 'import', 'rounded', ...from);
  await tally.fails(1, /no sorted set or hash "absent"/, 'import', 'absent', ...from);
  const wrong = `redis://:hunter2@127.0.0.1:${peer.redisPort}`;
  await tally.fails(1, /^(?![^]*hunter2).*AUTH/, 'import', 'views', '--from', wrong);
  assert.equal((await server.request('GET', '/v1/boards/fraction')).status, 404);
});

test('will not add a source twice that has changed in between', async () => {
  await redis.zadd('busy', 5, 'a', 7, 'b');
  for (let run = 0; run < 2; run++) await tally('import', 'busy', '--add', ...from);
  await redis.zincrby('busy', 1, 'a');
  await tally.fails(1, /have changed since/, 'import', 'busy', '--add', ...from);
  assert.equal(await tally('export', 'busy'), 'key,count\na,5\nb,7\n');
});
