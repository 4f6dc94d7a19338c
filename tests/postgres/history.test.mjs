// Three servers under load, while connections and the database fail.
import assert from 'node:assert/strict';
import { describe, test } from 'node:test';
import { checkHistory } from '../history/history.mjs';
import { skip, sql, startPgBouncer, withParts } from '../support/postgres.mjs';
import { soak } from '../support/server.mjs';
import { CUTS } from './proxy.mjs';
import { ownCluster, proxyTo, replicatedPair } from './support.mjs';

const threeOn = (store) => Array(3).fill({ store });
const times = (quick) => Array(soak ? 50 * quick : quick).keys();

async function checkWithCuts(t, url) {
  const proxy = await proxyTo(t, url);
  await checkHistory(t, {
    options: threeOn(proxy.url),
    async faults({ progress, kill }) {
      for (const round of times(4)) {
        for (const cut of CUTS) await proxy.spoil(cut).then(progress);
        if (round % 2 === 1) await Promise.all([proxy.spoil('with COMMIT delayed'), kill()]);
      }
    },
  });
}

describe('reads stay in bounds and sums are exact', { skip }, () => {
  test('with connections cut before and after COMMIT, and servers killed', async (t) => {
    const { url } = await ownCluster(t);
    await checkWithCuts(t, url);
    assert.equal(await sql(url, 'SELECT sum(deadlocks) FROM pg_stat_database'), '0');
  });

  test('with the same behind PgBouncer', async (t) => {
    const cluster = await ownCluster(t);
    const bouncer = await startPgBouncer(cluster);
    t.after(bouncer.stop);
    await checkWithCuts(t, withParts(cluster.url, { port: bouncer.port }));
  });

  test('through crashes and restarts of a database with synchronous_commit off', async (t) => {
    // Left to itself, this database loses its last ten seconds in a crash.
    const settings = { fsync: 'off', synchronous_commit: 'off', wal_writer_delay: '10s' };
    const cluster = await ownCluster(t, { settings });
    const { refused } = await checkHistory(t, {
      options: threeOn(cluster.url),
      async faults({ progress }) {
        for (const round of times(3)) {
          await (round % 3 === 1 ? cluster.stop() : cluster.crash());
          await cluster.start().then(progress);
        }
      },
    });
    assert.ok(refused > 0);
  });

  test('when a synchronous standby is promoted', async (t) => {
    const { primary, standby } = await replicatedPair(t);
    const hosts = [standby, primary].map(({ port }) => `127.0.0.1:${port}`).join(',');
    await checkHistory(t, {
      options: threeOn(`postgres://postgres:${primary.password}@${hosts}/postgres`),
      async faults({ progress, kill }) {
        await kill().then(progress);
        await primary.crash();
        assert.equal(await sql(standby.url, 'SELECT pg_promote()'), 't');
      },
    });
  });
});
