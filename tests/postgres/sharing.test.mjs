// What servers, and an app's own queries, see of one healthy database.
import assert from 'node:assert/strict';
import { after, before, describe, test } from 'node:test';
import { skip, sql, startPostgres } from '../support/postgres.mjs';
import { eventually } from '../support/server.mjs';
import { countOf, increment, proxyTo, serve, untilSql } from './support.mjs';

const batchOf = (size, item) => ({ increments: Array.from({ length: size }, (_, n) => item(n)) });

// Gives a function that returns all that the stream has sent so far.
async function listen(server, query) {
  const headers = { authorization: `Bearer ${server.token}` };
  const { body } = await fetch(`${server.url}/v1/events?${query}`, { headers });
  let text = '';
  const gather = new WritableStream({ write: (chunk) => void (text += Buffer.from(chunk)) });
  body.pipeTo(gather).catch(() => {});
  return () => text;
}

describe('sharing a PostgreSQL database', { skip }, () => {
  let cluster;
  before(async () => (cluster = await startPostgres()));
  after(() => cluster.crash());

  async function serversOnOneDatabase(t, number) {
    const url = await cluster.createDatabase();
    return [url, ...(await Promise.all(Array.from({ length: number }, () => serve(t, url))))];
  }

  test('one user who likes through three servers counts once', async (t) => {
    const [, ...servers] = await serversOnOneDatabase(t, 3);
    await servers[0].call('PATCH', '/v1/boards/likes', { user_limit: 1 });
    const replies = await Promise.all(
      Array.from({ length: 60 }, (_, n) => increment(servers[n % 3], { user: 'ada' })),
    );
    assert.equal(replies.filter(({ json }) => json.applied === 1).length, 1);
    assert.ok(replies.every(({ json }) => json.count === 1 && json.mine === 1));
    for (const server of servers) assert.equal(await countOf(server), 1);
  });

  test('servers that write the same boards in opposite orders do not deadlock', async (t) => {
    const [, ...servers] = await serversOnOneDatabase(t, 3);
    const write = async (server, index) => {
      const batch = batchOf(60, (n) => ({ board: `b${n % 20}`, key: `k${n % 3}` }));
      if (index % 2 === 1) batch.increments.reverse();
      for (let round = 0; round < 20; round++) await server.call('POST', '/v1/batch', batch);
    };
    await Promise.all(servers.map(write));
    assert.equal((await servers[0].call('GET', '/v1/boards/b7')).total, 3 * 20 * 3);
  });

  test('settings, events and revoked tokens reach the other servers', async (t) => {
    const [, here, there] = await serversOnOneDatabase(t, 2);
    await increment(here);
    const statusThere = (token, status) => async () => {
      const reply = await there.request('GET', '/v1/boards/likes/top', undefined, { token });
      assert.equal(reply.status, status);
    };
    await statusThere(null, 401)();
    await here.call('PATCH', '/v1/boards/likes', { public: ['rank'] });
    await eventually(statusThere(null, 200));
    await here.call('PATCH', '/v1/boards/likes', { public: [] });
    await eventually(statusThere(null, 401));

    const rights = { likes: ['read'] };
    const { token } = await here.call('POST', '/v1/tokens', { name: 'app', rights });
    await eventually(statusThere(token, 200));
    await here.call('DELETE', '/v1/tokens/app');
    await eventually(statusThere(token, 401));

    const heard = await listen(there, 'counter=likes/a&total=likes&top=likes');
    await eventually(() => assert.match(heard(), /"total":1\b/));
    await increment(here, { by: 41 });
    await eventually(() => assert.match(heard(), /"board":"likes","key":"a","count":42\b/));
    // More keys than one entry of the log lists.
    const many = batchOf(1000, (n) => ({ board: 'likes', key: n < 999 ? `/post/${n}` : 'a' }));
    await here.call('POST', '/v1/batch', many);
    await eventually(() => assert.match(heard(), /"board":"likes","key":"a","count":43\b/));
    await eventually(() => assert.match(heard(), /"total":1042\b/));
    await eventually(() => assert.match(heard(), /"rank":1,"key":"a","count":43\b/));
  });

  test('a batch takes two round trips, whatever its size', async (t) => {
    const proxy = await proxyTo(t, await cluster.createDatabase());
    const server = await serve(t, proxy.url);
    for (const board of ['b0', 'b1']) {
      await server.call('PATCH', `/v1/boards/${board}`, { windows: ['day'] });
    }
    for (const size of [2, 2, 1000]) {
      const unique = Math.random();
      const item = (n) => ({ board: `b${n % 2}`, key: `k${n}`, id: `${unique} ${n}` });
      await server.call('POST', '/v1/batch', batchOf(size, item));
    }
    assert.deepEqual(proxy.roundTrips.slice(-2), [2, 2]);
  });

  test('an app can join and sort by the views, with no other rights', async (t) => {
    const [url, server] = await serversOnOneDatabase(t, 1);
    await server.call('PATCH', '/v1/boards/likes', { windows: ['year'] });
    const time = '2026-10-24T12:00:00Z';
    const item = (n) => ({ board: 'likes', key: `/p/${n}`, by: n + 1, time });
    await server.call('POST', '/v1/batch', batchOf(1000, item));
    await server.call('POST', '/v1/boards/views/increment', { key: '/p/1', by: 5000 });
    await sql(
      url,
      `CREATE TABLE posts AS VALUES ('/p/1', 'First'), ('/p/2', 'Second');
       ALTER TABLE posts RENAME column1 TO path;
       CREATE ROLE app; GRANT SELECT ON posts TO app; GRANT USAGE ON SCHEMA tally TO app;
       GRANT SELECT ON tally.counts, tally.period_counts, tally.set_counts, tally.totals TO app;
       ANALYZE`,
    );
    const asApp = (query) => sql(url, `SET ROLE app; ${query}`);
    const joined = `SELECT p.*, c.count FROM posts p JOIN tally.counts c
                    ON c.board = 'likes' AND c.key = p.path ORDER BY c.count DESC`;
    assert.equal(await asApp(joined), '/p/2|Second|3\n/p/1|First|2');
    const yearly = "SELECT period, count FROM tally.period_counts WHERE key = '/p/1'";
    assert.equal(await asApp(yearly), 'y2026|2');
    const total = "SELECT total, size FROM tally.totals WHERE board = 'likes' AND period = ''";
    assert.equal(await asApp(total), '500500|1000');

    const top = "SELECT * FROM tally.ranking('likes') ORDER BY count DESC LIMIT 2";
    assert.equal(await asApp(top), '/p/999|1000\n/p/998|999');
    assert.match(await asApp(`EXPLAIN ${top}`), /Scan Backward using counters_ranking/);
    await server.call('DELETE', '/v1/boards/likes');
    assert.equal(await asApp('SELECT * FROM tally.counts'), 'views|/p/1|5000');
  });

  test('another server never reads the rows that a deleted board leaves behind', async (t) => {
    const [, here, there] = await serversOnOneDatabase(t, 2);
    for (const route of ['top', 'counters', 'rank?key=a', 'counts?key=a']) {
      const status = async () => (await there.request('GET', `/v1/boards/likes/${route}`)).status;
      await increment(here);
      await eventually(async () => assert.equal(await status(), 200));
      await here.call('DELETE', '/v1/boards/likes');
      assert.equal(await status(), 404, route);
    }
  });

  test('expired ids, deleted boards and the old log are cleaned up, and no more', async (t) => {
    const [url, server] = await serversOnOneDatabase(t, 2);
    for (const board of ['likes', 'deleted']) {
      for (let round = 0; round < 5; round++) {
        const item = (n) => ({ board, key: `${round} ${n}`, id: `${round} ${n}` });
        await server.call('POST', '/v1/batch', batchOf(1000, item));
      }
    }
    await sql(
      url,
      `UPDATE tally.marks SET expires_at = 1 WHERE kind = 'i' AND board = 'likes';
       UPDATE tally.changes SET written_at = now() - interval '1 hour';
       INSERT INTO tally.writers VALUES (1, 1, now() - interval '2 days')`,
    );
    await increment(server, { id: 'recent' });
    await server.call('DELETE', '/v1/boards/deleted');

    const rows = [
      ...['counters', 'sets', "marks WHERE kind = 'i'", 'retired_sets', 'retired_marks'],
      ...["changes WHERE written_at < now() - interval '30 minutes'", 'writers'],
    ].map((from) => `(SELECT count(*) FROM tally.${from})`);
    await untilSql(url, `SELECT ${rows}`, '5001|1|1|0|0|0|1');
    assert.equal((await increment(server, { id: 'recent' })).json.reason, 'duplicate');
  });

  test('a batch fails whole if something else moves its rows', async (t) => {
    const url = await cluster.createDatabase();
    const proxy = await proxyTo(t, url);
    const server = await serve(t, proxy.url);
    await increment(server);
    const held = proxy.spoil('hold');
    const reply = increment(server);
    const release = await held;
    await sql(url, 'UPDATE tally.counters SET count = count');
    release();
    assert.match((await reply).json.error.message, /something other than Tally/);
    assert.equal((await reply).status, 503);
    assert.equal(await sql(url, 'SELECT count, total FROM tally.counts, tally.totals'), '1|1');
  });
});
