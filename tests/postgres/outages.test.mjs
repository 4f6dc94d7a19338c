// One fault at a time, and the exact replies that it should bring.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { skip, sql } from '../support/postgres.mjs';
import { atExit, eventually } from '../support/server.mjs';
import { CUTS } from './proxy.mjs';
import {
  countOf,
  increment,
  ownCluster,
  proxyTo,
  replicatedPair,
  serve,
  untilReadiness,
  untilSql,
} from './support.mjs';

async function assertAway(server, { password, port }) {
  await untilReadiness(server, 503);
  const replies = [
    await increment(server),
    await server.request('GET', '/v1/boards/likes/top'),
    await server.request('GET', '/readyz'),
  ];
  for (const { status, text } of replies) {
    assert.equal(status, 503, text);
    assert.ok(!text.includes(port), `a reply gives away the database's address: ${text}`);
  }
  assert.equal((await server.request('GET', '/healthz')).status, 200);
  assert.ok(!server.log.includes(password), server.log);
}

async function assertResumes(server, count) {
  await untilReadiness(server, 200);
  assert.equal((await increment(server)).json.count, count);
}

// Most of their time goes on waiting for timeouts.
describe('PostgreSQL outages', { skip, concurrency: 3 }, () => {
  test('a database that hangs gets refusals rather than a queue', async (t) => {
    const cluster = await ownCluster(t);
    const [server, stopping] = [await serve(t, cluster.url), await serve(t, cluster.url)];
    await increment(server);
    let frozen = true;
    const thaw = () => {
      if (frozen) cluster.signal('SIGCONT');
      frozen = false;
    };
    atExit(thaw);
    cluster.signal('SIGSTOP');
    try {
      const replies = [increment(server), increment(stopping).catch(() => {})];
      assert.equal(await stopping.stop(), 0);
      assert.equal((await replies[0]).status, 503);
      await assertAway(server, cluster);
    } finally {
      thaw();
    }
    await assertResumes(server, 2);
  });

  test('without its synchronous standby, no write succeeds and reads go on', async (t) => {
    const { primary, standby } = await replicatedPair(t);
    const server = await serve(t, primary.url);
    await increment(server);
    await standby.stop();
    const reply = increment(server, { id: 'waiting' });
    await untilReadiness(server, 503);
    assert.equal(await countOf(server), 1);
    assert.equal((await reply).status, 504);
    assert.equal((await increment(server)).status, 503);

    await standby.start();
    await untilReadiness(server, 200);
    const resent = await eventually(async () => {
      const { status, json } = await increment(server, { id: 'waiting' });
      assert.equal(status, 200);
      return json;
    });
    assert.deepEqual([resent.count, resent.reason], [2, 'duplicate']);
  });

  test('a commit whose wait for the standby is cancelled is no success', async (t) => {
    const { primary, standby } = await replicatedPair(t);
    const server = await serve(t, primary.url);
    await increment(server);
    await standby.stop();
    const reply = increment(server);
    const cancel = `SELECT bool_or(pg_cancel_backend(pid)) FROM pg_stat_activity
                    WHERE wait_event = 'SyncRep'`;
    await untilSql(primary.url, cancel, 't');
    assert.equal((await reply).status, 504);
  });

  test('a database that is down or read-only gets refusals, and the server resumes', async (t) => {
    const cluster = await ownCluster(t);
    const server = await serve(t, cluster.url);
    await increment(server);
    await cluster.stop();
    await assertAway(server, cluster);
    await cluster.start();
    await assertResumes(server, 2);

    for (const readOnly of ['on', 'off']) {
      await sql(cluster.url, `ALTER SYSTEM SET default_transaction_read_only = ${readOnly}`);
      await sql(cluster.url, 'SELECT pg_reload_conf()');
      await (readOnly === 'on' ? assertAway(server, cluster) : assertResumes(server, 3));
    }
  });

  test('a database that refuses commits fails readiness, and reads go on', async (t) => {
    const { url } = await ownCluster(t);
    const server = await serve(t, url);
    await increment(server);
    await sql(url, 'ALTER TABLE tally.changes ADD CONSTRAINT no_room CHECK (false) NOT VALID');
    await eventually(async () => {
      assert.equal((await increment(server)).status, 503);
      assert.equal((await server.request('GET', '/readyz')).status, 503);
    });
    assert.equal(await countOf(server), 1);
    await sql(url, 'ALTER TABLE tally.changes DROP CONSTRAINT no_room');
    assert.equal((await increment(server)).json.count, 2);
    await untilReadiness(server, 200);
  });

  test('a write without an id counts once, wherever its connection is cut', async (t) => {
    const { url } = await ownCluster(t);
    const proxy = await proxyTo(t, url);
    const server = await serve(t, proxy.url);
    for (const [index, cut] of CUTS.entries()) {
      const [, reply] = await Promise.all([proxy.spoil(cut), increment(server, { by: 7 })]);
      assert.deepEqual(reply.json, { key: 'a', count: 7 * (index + 1), applied: 7 }, cut);
      assert.equal(await countOf(server), 7 * (index + 1), cut);
    }
    // Connections that died while idle cost no request anything.
    await sql(url, `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
                    WHERE application_name = 'tally'`);
    assert.equal((await increment(server)).json.count, 7 * CUTS.length + 1);
  });

  test('a server that freezes while it holds a board does not hold up the others', async (t) => {
    const { url } = await ownCluster(t);
    const proxy = await proxyTo(t, url);
    const [frozen, other] = [await serve(t, proxy.url), await serve(t, url)];
    await increment(other);
    const stalled = proxy.spoil('stall');
    const reply = increment(frozen, { by: 10 });
    await stalled;
    frozen.child.kill('SIGSTOP');
    assert.equal((await increment(other)).json.count, 2);
    await eventually(() => assert.match(other.log, /stalled server/));

    frozen.child.kill('SIGCONT');
    const { status } = await reply;
    assert.equal(await countOf(other), status === 200 ? 12 : 2);
  });
});
