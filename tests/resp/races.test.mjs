// Reads that race with writes, through another server where the store is shared. Each reply must
// have been true at some moment.
import assert from 'node:assert/strict';
import { after, before, test } from 'node:test';
import { Redis } from 'ioredis';
import { startProxy } from '../support/google-proxy.mjs';
import { eventually, soak } from '../support/server.mjs';
import { onEveryStore } from '../support/stores.mjs';
import { startWithRedis } from './wire.mjs';

onEveryStore(({ name, shared, fresh }) => {
  const rankingsFollow = name === 'firestore' || name === 'datastore';
  const rounds = (rankingsFollow ? 10 : 400) * (soak ? 20 : 1);
  const servers = [];
  let proxy;
  let writer;
  let reader;
  before(async () => {
    const options = await fresh();
    if (name === 'firestore') {
      // Unlike Firestore, the emulator can show half of a commit to a read that overlaps it.
      proxy = await startProxy(options.env.FIRESTORE_EMULATOR_HOST, { maxSockets: 1 });
      options.env = { FIRESTORE_EMULATOR_HOST: proxy.host };
    }
    while (servers.length < (shared ? 2 : 1)) servers.push(await startWithRedis(options));
    [writer, reader] = [servers[0], servers.at(-1)].map(
      ({ redisPort, token }) => new Redis({ host: '127.0.0.1', port: redisPort, password: token }),
    );
  });
  after(async () => {
    for (const client of [writer, reader]) client.disconnect();
    await Promise.all(servers.map((server) => server.stop()));
    proxy?.stop();
  });

  async function race(write, read) {
    let writing = true;
    const writes = async () => {
      for (let round = 0; round < rounds && writing; round++) await write(round);
    };
    const reads = async () => {
      while (writing) await read();
    };
    await Promise.all([writes, reads].map((run) => run().finally(() => (writing = false))));
  }

  test('a board that is rebuilt in one transaction is never seen empty', async () => {
    const rebuild = () => writer.multi().del('rebuilt').zadd('rebuilt', 1, 'a', 2, 'b').exec();
    await rebuild();
    await race(rebuild, async () => {
      assert.deepEqual(await reader.zmscore('rebuilt', 'a', 'none'), ['1', null]);
      if (rankingsFollow) return;
      assert.equal(await reader.zcard('rebuilt'), 2);
      assert.equal(await reader.zrevrank('rebuilt', 'a'), 1);
      assert.deepEqual(await reader.zrange('rebuilt', 0, -1), ['a', 'b']);
    });
  });

  test('a key that is being merged keeps a count and a rank', async () => {
    const merge = (from, into) => servers[0].call('POST', '/v1/boards/merged/merge', { from, into });
    await writer.zincrby('merged', 5, 'key-0');
    let latest = 'key-0';
    await race(
      async (round) => {
        await merge(latest, `key-${round + 1}`);
        latest = `key-${round + 1}`;
      },
      async () => {
        assert.equal(await reader.zscore('merged', latest), '5');
        assert.equal(await reader.zrevrank('merged', latest), 0);
      },
    );
  });

  test('the lowest members keep their places while higher ones arrive', async () => {
    await writer.zadd('growing', 1, 'a', 2, 'b', 3, 'c');
    await race(
      (round) => writer.zincrby('growing', 9, `new-${round % 1000}`),
      async () => {
        assert.equal(await reader.zrank('growing', 'c'), 2);
        assert.deepEqual(await reader.zrevrange('growing', -2, -1), ['b', 'a']);
        assert.equal((await reader.zrevrange('growing', 0, -1)).at(-1), 'a');
        assert.equal((await reader.zrevrange('growing', 0, -2)).at(-1), 'b');
      },
    );
  });

  test('a hidden key that rises and falls moves no other', async () => {
    const board = '/v1/boards/moderated';
    await servers[0].call('PATCH', board, { hidden: ['spam'] });
    await writer.zadd('moderated', 4, 'a', 3, 'b', 2, 'c', 1, 'd');
    const ranks = async (query) =>
      (await servers.at(-1).call('GET', `${board}/rank?${query}`)).items.map(({ rank }) => rank);
    await eventually(async () => assert.equal(await reader.zrevrank('moderated', 'd'), 3));
    await race(
      (round) => writer.zadd('moderated', round % 2 ? 0 : 9, 'spam'),
      async () => {
        assert.equal(await reader.zrevrank('moderated', 'c'), 2);
        assert.deepEqual(await reader.zrevrange('moderated', 1, 2), ['b', 'c']);
        assert.deepEqual(await ranks('key=c'), [3]);
        assert.deepEqual(await ranks('key=c&around=1'), [2, 3, 4]);
      },
    );
  });
});
