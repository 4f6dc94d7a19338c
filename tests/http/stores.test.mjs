// The counting rules as a client sees them, on every store. Rankings and totals may follow a write
// by a moment on shared stores; on the embedded one they must show it at once.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { onEveryStore } from '../support/stores.mjs';
import { assertError, newBoard, openStream, rows, settlesAt, times } from './support.mjs';

onEveryStore(({ shared, fresh }) =>
  describe('counting', { concurrency: true }, () => {
    let options;
    let server;
    before(async () => (server = await startServer((options = await fresh()))));
    after(() => server.stop());

    const shows = shared
      ? settlesAt
      : async (read, expected) => assert.deepEqual(await read(), expected);
    const top = (board, query) => async () => rows((await board.get('top', query)).items);
    const total = (board, query) => async () => (await board.get('counts', query)).total;
    const history = (board, query) => async () =>
      (await board.get('history', query)).days.map(({ count }) => count);

    test('100 concurrent increments end at 100, in the count, ranking and total', async () => {
      const board = await newBoard(server);
      await times(100, () => board.post('increment', { key: 'a' }));
      assert.equal(await board.count('a'), 100);
      await shows(top(board), [[1, 'a', 100]]);
      await shows(total(board), 100);
    });

    test('an id counts once, also on a new server, and is refused with another amount', async () => {
      const first = await startServer(shared ? options : {});
      const board = await newBoard(first);
      await board.fill({ a: 10 });
      await board.post('increment', { key: 'a', id: 'r1' });
      await first.stop('SIGKILL');
      const second = await first.restart();
      assert.deepEqual(await board.post('increment', { key: 'a', id: 'r1' }), {
        key: 'a',
        count: 11,
        applied: 0,
        reason: 'duplicate',
      });
      assertError(
        await board.tryPost('increment', { key: 'a', id: 'r1', by: 5 }),
        409,
        'id_conflict',
      );
      await second.stop();
    });

    test('counts past 2^53 stay exact and rank rightly', async () => {
      const board = await newBoard(server);
      await times(2, (i) => board.post('increment', `{"key":"${'ba'[i]}","by":9007199254740992}`));
      assert.match((await board.tryPost('increment', { key: 'b' })).text, /:9007199254740993,/);
      const numbers = async (route) => (await board.tryGet(route)).text.match(/"[ab]"|\d{16,}/g);
      await shows(() => numbers('top'), ['"b"', '9007199254740993', '"a"', '9007199254740992']);
      await shows(() => numbers('counts'), ['18014398509481985']);
      assert.match((await board.tryGet('badge.svg', { key: 'b' })).text, />9007199254740993</);
    });

    test('ties share a rank, and pages neither repeat nor skip', async () => {
      const board = await newBoard(server);
      await board.fill({ a: 9, b: 7, c: 7, d: 7, e: 4 });
      await shows(async () => (await top(board)()).length, 5);
      const pages = [await board.get('top', { limit: 2 })];
      while (pages.at(-1).next !== null) {
        pages.push(await board.get('top', { limit: 2, cursor: pages.at(-1).next }));
      }
      assert.deepEqual(
        pages.map(({ items }) => items.map(({ rank }) => rank)),
        [[1, 2], [2, 2], [5]],
      );
      const keys = pages.flatMap(({ items }) => items.map(({ key }) => key));
      assert.deepEqual([...keys].sort(), [...'abcde']);
      const { rank, items } = await board.get('rank', { key: keys[2], around: 1 });
      assert.deepEqual([rank, items.map(({ key }) => key)], [2, keys.slice(1, 4)]);
    });

    test('keys that are special to a store are ordinary', async () => {
      const board = await newBoard(server);
      const keys = ['a/b', '..', '.', '__x__', '猫', '"\\', '%2F', ' ', 'k'.repeat(1000)];
      await board.fill(Object.fromEntries(keys.map((key, i) => [key, 20 - i])));
      await shows(
        top(board),
        keys.map((key, i) => [i + 1, key, 20 - i]),
      );
    });

    test('parallel undos take back only what their user gave', async () => {
      const board = await newBoard(server, { user_limit: 1 });
      await times(6, (i) => board.post('increment', { key: 'a', user: `u${1 + (i % 2)}` }));
      const undos = await times(21, (i) => board.post('undo', { key: 'a', user: i ? 'u1' : 'u3' }));
      assert.deepEqual(
        undos.filter(({ applied }) => applied !== 0),
        [{ key: 'a', count: 1, applied: -1, mine: 0 }],
      );
      await shows(() => board.get('counts', { key: 'a', user: 'u2' }), {
        counts: [{ key: 'a', count: 1, mine: 1 }],
        total: 1,
      });
    });

    test('an undo leaves no count below 0, on any day or after a reset', async () => {
      const board = await newBoard(server, { user_limit: 1, windows: ['day'] });
      const time = '2026-10-19T12:00:00Z';
      const keys = ['plain', 'deleted', 'reset'];
      await times(3, (i) => board.post('increment', { key: keys[i], user: 'u', time }));
      await board.post('delete', { key: 'deleted' });
      await board.post('set', { key: 'reset', count: 0 });
      const undos = await times(3, (i) => board.post('undo', { key: keys[i], user: 'u' }));
      assert.deepEqual(
        undos.map(({ count }) => count),
        [0, 0, 0],
      );
      await shows(history(board, { key: 'plain', from: '2026-10-19', to: '2026-10-20' }), [0, 0]);
      await shows(total(board, { window: 'day' }), 0);
      await shows(total(board), 0);
    });

    test('days follow the time zone, through a day of 25 hours', async () => {
      const windows = ['day', 'week', 'month', 'year', '2d'];
      const board = await newBoard(server, { windows, timezone: 'Europe/Madrid' });
      const hits = ['24T21:59:59', '24T22:00:00', '25T22:30:00', '25T23:00:00'];
      await times(4, (i) => board.post('increment', { key: 'a', time: `2026-10-${hits[i]}Z` }));
      await shows(history(board, { from: '2026-10-23', to: '2026-10-26' }), [0, 1, 2, 1]);
      const counts = await times(5, (i) =>
        board.count('a', { window: windows[i], at: '2026-10-26' }),
      );
      assert.deepEqual(counts, [1, 1, 4, 4, 3]);
      await shows(top(board, { window: 'week', at: '2026-10-25' }), [[1, 'a', 3]]);
      await shows(top(board, { window: 'day', at: '2026-10-23' }), []);
    });

    test('a merge counts each user once, and leaves an alias', async () => {
      const board = await newBoard(server, { keys: 'url', user_limit: 1 });
      const likes = ['/old u1', '/old u2', '/new u2', '/new u3'].map((like) => like.split(' '));
      await times(4, (i) => board.post('increment', { key: likes[i][0], user: likes[i][1] }));
      for (const from of ['/old', '/old/']) {
        assert.deepEqual(await board.post('merge', { from, into: '/new' }), {
          key: '/new',
          count: 3,
        });
      }
      await shows(top(board), [[1, '/new', 3]]);
      const later = await times(2, (i) => board.post('increment', { key: '/old', user: `u${i}` }));
      assert.deepEqual(
        later.map(({ key, applied }) => `${key} ${applied}`),
        ['/new 1', '/new 0'],
      );
      await shows(total(board), 4);
    });

    test('an erased user is forgotten, with or without what they gave', async () => {
      const board = await newBoard(server, { user_limit: 5 });
      await times(2, (i) => board.post('increment', { key: 'a', user: `u${i}`, by: 2 + i }));
      await times(2, (i) => board.post('erase', { user: `u${i}`, keep_counts: i === 1 }));
      for (const user of ['u0', 'u1']) {
        await shows(() => board.get('counts', { key: 'a', user }), {
          counts: [{ key: 'a', count: 3, mine: 0 }],
          total: 3,
        });
      }
    });

    test('a stream follows counts, the total and the ranking, and ends with its access', async () => {
      const board = await newBoard(server, { public: ['read', 'rank'] });
      const writer = shared ? await startServer(options) : server;
      const query = `counter=${board.name}/a&total=${board.name}&top=${board.name}`;
      const stream = await openStream(server, query, { token: null });
      const state = () => [
        stream.last('count')?.count,
        stream.last('total')?.total,
        rows(stream.last('top')?.items ?? []),
      ];
      await settlesAt(state, [0, 0, []]);
      await writer.call('POST', `${board.path}/increment`, { key: 'a', by: 3 });
      await settlesAt(state, [3, 3, [[1, 'a', 3]]]);
      await writer.call('PATCH', board.path, { public: null });
      await settlesAt(() => stream.ended, true);
      if (shared) await writer.stop();
    });
  }),
);
