// Connecting, and creating the schema, on the databases that people really have.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { chownSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { skip, sql, startPostgres, withParts } from '../support/postgres.mjs';
import { startServer } from '../support/server.mjs';
import { countOf, increment, serve, untilReadiness, untilSql } from './support.mjs';

// What a server printed as it refused to start.
const refusal = (store, options) =>
  startServer({ store, ...options }).then(
    (server) => server.stop().then(() => assert.fail(`it started: ${server.log}`)),
    ({ message }) => message,
  );

describe('setting up on PostgreSQL', { skip }, () => {
  let cluster;
  before(async () => (cluster = await startPostgres()));
  after(() => cluster.crash());

  test('servers that start at once on an empty database all succeed', async (t) => {
    const url = await cluster.createDatabase();
    const servers = await Promise.all(Array.from({ length: 6 }, () => serve(t, url)));
    await Promise.all(servers.map((server) => increment(server)));
    assert.equal(await countOf(servers[0]), 6);
    assert.equal(await sql(url, 'SELECT * FROM tally.format'), '1');
  });

  test('a role needs nothing but a schema of its own', async (t) => {
    const url = await cluster.createDatabase();
    await sql(url, "CREATE ROLE modest LOGIN PASSWORD 'p@ss/w%rd'");
    const modest = withParts(url, { username: 'modest', password: 'p%40ss%2Fw%25rd' });
    assert.match(await refusal(modest), /CREATE SCHEMA tally AUTHORIZATION/);

    await sql(url, 'CREATE SCHEMA tally AUTHORIZATION modest');
    const server = await serve(t, modest);
    await increment(server, { id: 'one' });
    await server.call('DELETE', '/v1/boards/likes');
    await untilSql(url, 'SELECT count(*) FROM tally.counters', '0');
    await untilReadiness(server, 200);
  });

  test("libpq's variables fill in what the URL leaves out", async (t) => {
    const env = {
      PGHOST: '127.0.0.1',
      PGPORT: cluster.port,
      PGUSER: 'postgres',
      PGPASSWORD: cluster.password,
      PGDATABASE: new URL(await cluster.createDatabase()).pathname.slice(1),
    };
    assert.equal((await increment(await serve(t, 'postgresql://', { env }))).status, 200);
  });

  test('TLS is used and verified as the URL asks', async (t) => {
    const [key, certificate] = ['server.key', 'server.crt'].map((name) => join(cluster.data, name));
    const words =
      'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:P-256 -subj /CN=127.0.0.1';
    execFileSync('openssl', [...words.split(' '), '-keyout', key, '-out', certificate], {
      stdio: 'ignore',
    });
    const { uid, gid } = statSync(cluster.data);
    chownSync(key, uid, gid);
    const url = await cluster.createDatabase();
    assert.match(await refusal(`${url}?sslmode=require`), /SSL/);

    await sql(url, 'ALTER SYSTEM SET ssl = on');
    await sql(url, 'SELECT pg_reload_conf()');
    await untilSql(url, 'SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()', 't');
    const server = await serve(t, `${url}?sslmode=verify-full&sslrootcert=${certificate}`);
    // Many TLS records each way.
    const increments = Array.from({ length: 1000 }, (_, n) => ({
      board: 'likes',
      key: String(n).padEnd(900, 'x'),
    }));
    for (const count of [1, 2]) {
      const { results } = await server.call('POST', '/v1/batch', { increments });
      assert.equal(results.at(-1).count, count);
    }
    const { items } = await server.call('GET', '/v1/boards/likes/top?limit=1000');
    assert.equal(items.length, 1000);
  });

  test("the database's own defaults change nothing", async (t) => {
    const url = await cluster.createDatabase(
      "TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'",
    );
    const alter = `ALTER DATABASE ${new URL(url).pathname.slice(1)} SET`;
    await sql(
      url,
      `${alter} default_transaction_isolation = serializable; ${alter} search_path = '';
       ${alter} client_encoding = LATIN1; ${alter} lock_timeout = '1ms'`,
    );
    const servers = await Promise.all([serve(t, url), serve(t, url)]);
    const keys = ['猫', 'b', 'a', 'B'];
    const replies = await Promise.all(
      Array.from({ length: 200 }, (_, n) => increment(servers[n % 2], { key: keys[(n >> 1) % 4] })),
    );
    assert.deepEqual(replies.filter(({ status }) => status !== 200), []);
    const { items } = await servers[0].call('GET', '/v1/boards/likes/top');
    assert.deepEqual(items, keys.map((key) => ({ rank: 1, key, count: 50 })));
  });

  test('a database that cannot hold every key is refused', async () => {
    const url = await cluster.createDatabase("TEMPLATE template0 ENCODING LATIN1 LOCALE 'C'");
    assert.match(await refusal(url), /exited with 1.*LATIN1.*UTF8/s);
  });

  test('a newer format stops running servers, and is refused untouched', async (t) => {
    const url = await cluster.createDatabase();
    const server = await serve(t, url);
    await increment(server);
    await sql(url, 'UPDATE tally.format SET version = 2');
    assert.match((await increment(server)).json.error.message, /format 2/);
    await untilReadiness(server, 503);
    assert.match(await refusal(url), /exited with 1.*format 2/s);
    assert.equal(await sql(url, 'SELECT * FROM tally.format, tally.counts'), '2|likes|a|1');
  });

  test('no password is printed, however wrong the URL', async (t) => {
    const host = `127.0.0.1:${cluster.port}`;
    // Keeps even a misread URL on this database.
    const env = { PGHOSTADDR: '127.0.0.1', PGPORT: cluster.port };
    for (const [url, cause] of [
      [`postgres://postgres:sesame@${host}/postgres`, /authentication failed/],
      [`postgres://postgres@${host}/postgres?password=sesame`, /authentication failed/],
      [`postgres://postgres:open@sesame@${host}/postgres`, /%40/],
      [`postgres://127.0.0.1:sesame/sesame@${host}/postgres`, /%2F/],
      [`postgres://postgres:sesame%zz@${host}/postgres`, /%25/],
      [`postgres://postgres:sesame@${host}/postgres?sesame`, /malformed/],
      [`postgres://postgres:sesame@[::1/postgres`, /malformed/],
      [`postgress://postgres:sesame@${host}/postgres`, /exited with [12]/],
    ]) {
      const printed = await refusal(url, { env });
      assert.match(printed, cause);
      assert.doesNotMatch(printed, /sesame/);
    }
    const server = await serve(t, await cluster.createDatabase());
    const { text } = await server.request('GET', '/metrics');
    assert.ok(!(server.log + text).includes(cluster.password), server.log);
  });
});
