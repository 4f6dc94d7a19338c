// Runs the store contract, which is a C++ program, against a database.
import assert from 'node:assert/strict';
import { execFile } from 'node:child_process';
import { dirname, join } from 'node:path';
import { after, before, describe, test } from 'node:test';
import { promisify } from 'node:util';
import { skip, startPgBouncer, startPostgres, withParts } from '../support/postgres.mjs';
import { binary } from '../support/server.mjs';

async function runContract(url) {
  const { stdout, code } = await promisify(execFile)(
    join(dirname(binary), 'postgres_test'),
    ['--gtest_brief=1'],
    { env: { ...process.env, TALLY_TEST_POSTGRES: url } },
  ).catch((failure) => failure);
  assert.equal(code, undefined, stdout);
  assert.doesNotMatch(stdout, /SKIPPED/);
}

describe('the store contract', { skip }, () => {
  let cluster;
  before(async () => (cluster = await startPostgres()));
  after(() => cluster.crash());

  test('holds on PostgreSQL', async () => runContract(await cluster.createDatabase()));

  test('holds behind PgBouncer in transaction mode', async (t) => {
    const bouncer = await startPgBouncer(cluster);
    t.after(bouncer.stop);
    await runContract(withParts(await cluster.createDatabase(), { port: bouncer.port }));
  });
});
