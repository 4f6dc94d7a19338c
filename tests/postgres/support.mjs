// Shorthand for this folder's tests. Whatever is started for a test `t` stops when it ends.
import assert from 'node:assert/strict';
import { sql, startPostgres } from '../support/postgres.mjs';
import { eventually, startServer } from '../support/server.mjs';
import { startProxy } from './proxy.mjs';

export async function serve(t, store, options) {
  const server = await startServer({ store, ...options });
  t.after(() => server.stop('SIGKILL'));
  return server;
}

export async function ownCluster(t, options) {
  const cluster = await startPostgres(options);
  t.after(cluster.crash);
  return cluster;
}

export async function proxyTo(t, url) {
  const proxy = await startProxy(url);
  t.after(proxy.stop);
  return proxy;
}

// A primary whose commits wait for a standby.
export async function replicatedPair(t) {
  const primary = await ownCluster(t);
  const standby = await ownCluster(t, { standbyOf: primary });
  await sql(primary.url, "ALTER SYSTEM SET synchronous_standby_names = 'standby'");
  await sql(primary.url, 'SELECT pg_reload_conf()');
  await untilSql(primary.url, 'SELECT sync_state FROM pg_stat_replication', 'sync');
  return { primary, standby };
}

export const untilSql = (url, query, expected) =>
  eventually(async () => assert.equal(await sql(url, query), expected), 30_000);

export const untilReadiness = (server, status) =>
  eventually(
    async () => assert.equal((await server.request('GET', '/readyz')).status, status),
    30_000,
  );

// These two give the whole reply, and the count of the key "a" on the board "likes".
export const increment = (server, more) =>
  server.request('POST', '/v1/boards/likes/increment', { key: 'a', ...more });

export const countOf = async (server) =>
  (await server.call('GET', '/v1/boards/likes/counts?key=a')).counts[0].count;
