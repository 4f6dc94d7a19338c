// What surrounds the database: credentials, routing, refusals and Cloud Tasks.
import assert from 'node:assert/strict';
import { verify } from 'node:crypto';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { test } from 'node:test';
import { newKey } from '../support/google-keys.mjs';
import { failure } from '../support/google-proxy.mjs';
import { startTasks } from '../support/google-tasks.mjs';
import { emulatorVariable } from '../support/google.mjs';
import { eventually, temporaryDirectory } from '../support/server.mjs';
import { PATIENCE_MS, boardOf, inBothModes } from './project.mjs';

const soon = (check) => eventually(check, PATIENCE_MS);
const placement = { document: 'like/{key}', total_document: 'likeAll/all', create_documents: true };
const TASKS = [
  ...['--tasks-queue', 'projects/p/locations/us-central1/queues/tally'],
  ...['--tasks-url', 'https://counts.example.com/v1/tasks/roll-up'],
  ...['--tasks-service-account', 'tally@p.iam.gserviceaccount.com'],
];

// Gives out token-1, token-2 and so on, both as the metadata server and as Google's token endpoint.
async function startTokenServer(t) {
  const requests = [];
  const server = createServer(async (request, response) => {
    requests.push({ url: request.url, headers: request.headers, body: await text(request) });
    response.end(JSON.stringify({ access_token: `token-${requests.length}`, expires_in: 3600 }));
  });
  await once(server.listen(0, '127.0.0.1'), 'listening');
  t.after(() => server.close().closeAllConnections());
  return { requests, host: `127.0.0.1:${server.address().port}` };
}

inBothModes((mode, open) => {
  // As in production, but for the address of the API.
  const withoutEmulator = (proxy, variables) => ({
    [emulatorVariable(mode)]: '',
    TALLY_GOOGLE_ENDPOINT: `http://${proxy.host}`,
    HOME: temporaryDirectory(),
    ...variables,
  });

  test('signs in with a key file', async (t) => {
    const { proxy, start } = await open(t);
    const tokens = await startTokenServer(t);
    const { privateKey, publicKey } = newKey();
    const file = join(temporaryDirectory(), 'key.json');
    const account = {
      type: 'service_account',
      client_email: 'tally@p.iam.gserviceaccount.com',
      private_key: privateKey.export({ type: 'pkcs8', format: 'pem' }),
      token_uri: `http://${tokens.host}/token`,
    };
    writeFileSync(file, JSON.stringify(account));
    const seen = new Set();
    proxy.intercept = ({ headers }) => void seen.add(headers.authorization);
    const env = withoutEmulator(proxy, { GOOGLE_APPLICATION_CREDENTIALS: file });
    assert.equal(await boardOf(await start({ env }), 'likes').add('a'), 1);

    assert.deepEqual([...seen], ['Bearer token-1']);
    const form = new URLSearchParams(tokens.requests[0].body);
    assert.equal(form.get('grant_type'), 'urn:ietf:params:oauth:grant-type:jwt-bearer');
    const [header, claims, signature] = form.get('assertion').split('.');
    assert.ok(
      verify(
        'sha256',
        Buffer.from(`${header}.${claims}`),
        publicKey,
        Buffer.from(signature, 'base64url'),
      ),
    );
    const { iss, aud } = JSON.parse(Buffer.from(claims, 'base64url'));
    assert.deepEqual([iss, aud], [account.client_email, account.token_uri]);

    writeFileSync(file, '{"type": "external_account"}');
    await assert.rejects(start({ env }), /key\.json is neither a service account's JSON key/);
  });

  test('asks the metadata server again for a refused token, and routes to a named database', async (t) => {
    const { id, proxy, start, store } = await open(t);
    const tokens = await startTokenServer(t);
    const routes = new Set();
    proxy.intercept = ({ headers, path, body }) => {
      routes.add(headers['x-goog-request-params']);
      if (body.databaseId !== 'counts' && !path.includes('/databases/counts/'))
        return failure('NOT_FOUND', 'No such database.');
      if (headers.authorization === 'Bearer token-1') return failure('UNAUTHENTICATED', 'Expired.');
    };
    const env = withoutEmulator(proxy, { GCE_METADATA_HOST: tokens.host });
    assert.equal(
      await boardOf(await start({ env, store: `${store}/counts` }), 'likes').add('a'),
      1,
    );
    assert.deepEqual([...routes], [`project_id=${id}&database_id=counts`]);
    assert.deepEqual(
      tokens.requests.map(({ headers }) => headers['metadata-flavor']),
      ['Google', 'Google'],
    );
    await assert.rejects(start({ env }), /Check the names of the project and the database/);
  });

  test('says what to do about a missing index or permission, and recovers by itself', async (t) => {
    const { proxy, start } = await open(t);
    const server = await start();
    const likes = boardOf(server, 'likes');
    await likes.add('a');
    proxy.intercept = ({ method }) => {
      if (method === 'runQuery')
        return failure('FAILED_PRECONDITION', 'The query requires an index.');
      if (method === 'commit') return failure('PERMISSION_DENIED', 'Missing permissions.');
    };
    const top = await server.request('GET', `${likes.path}/top`);
    assert.equal(top.status, 503);
    assert.match(top.json.error.message, /requires an index.*`tally indexes`/);
    const write = await server.request('POST', `${likes.path}/increment`, { key: 'a' });
    assert.equal(write.status, 503);
    assert.match(write.json.error.message, /roles\/datastore\.user/);
    assert.equal((await server.request('GET', '/readyz')).status, 503);

    proxy.intercept = () => {};
    await soon(() => server.call('GET', '/readyz'));
    assert.equal(await likes.add('a'), 2);
  });

  test('refuses a newer format untouched', async (t) => {
    const { app, proxy, start } = await open(t);
    await app.put({
      [`${mode === 'firestore' ? 'tally/catalog/' : ''}tally_format/version`]: { version: 2 },
    });
    await assert.rejects(start(), /format 2.*newer release/);
    assert.equal(proxy.bill.writes, 0);
  });

  test('Cloud Tasks rolls up, in any order and however often, for its own token only', async (t) => {
    const { app, start } = await open(t);
    const queue = await startTasks();
    t.after(queue.stop);
    const server = await start({
      paced: true,
      args: TASKS,
      env: { CLOUD_TASKS_EMULATOR_HOST: queue.host },
    });
    await boardOf(server, 'likes').map(placement);
    const increments = ['a', 'b', 'c'].map((key) => ({ board: 'likes', key }));
    let count = 0;
    do count = (await server.call('POST', '/v1/batch', { increments })).results[0].count;
    while ((await app.get('like/a')).count === count);
    // At most one for each commit, the mapping's included.
    assert.ok(
      queue.tasks.length >= 1 && queue.tasks.length <= count + 1,
      `${queue.tasks.length} tasks`,
    );

    const [task] = queue.tasks;
    const forged = { key: { ...newKey(), kid: queue.keys.keys[0].kid } };
    for (const [status, token] of [
      [401, null],
      [401, server.token],
      [401, queue.tokenFor(task, {}, forged)],
      [401, queue.tokenFor(task, { exp: 1 })],
      [401, queue.tokenFor(task, { aud: 'https://other.example.com/' })],
      [401, queue.tokenFor(task, { iss: 'https://securetoken.google.com/p' })],
      [403, queue.tokenFor(task, { email: 'other@p.iam.gserviceaccount.com' })],
      [403, queue.tokenFor(task, { email_verified: false })],
    ]) {
      assert.equal((await queue.deliver(task, server, token)).status, status);
    }
    assert.notEqual((await app.get('like/a')).count, count);

    for (const each of [...queue.tasks.toReversed(), ...queue.tasks]) {
      assert.equal((await queue.deliver(each, server)).status, 200);
      for (const key of ['a', 'b', 'c']) assert.deepEqual(await app.get(`like/${key}`), { count });
    }
    assert.deepEqual(await app.get('likeAll/all'), { count: 3 * count });

    // A queue that refuses is reported, and the server's own timers step in.
    queue.failing = true;
    const likes = boardOf(server, 'likes');
    await soon(async () => {
      count = await likes.add('a');
      assert.match(server.log, /roles\/cloudtasks\.enqueuer/);
    });
    await soon(async () => assert.deepEqual(await app.get('like/a'), { count }));
  });

  // Each of these waits out the store's patience, and is the same code in both modes.
  if (mode !== 'firestore') return;

  test('a deleted board is reclaimed once no server can be reading it', async (t) => {
    const queue = await startTasks();
    t.after(queue.stop);
    const reclaim = async (options, meanwhile) => {
      const { proxy, start } = await open(t);
      const server = await start(options);
      await server.call('POST', '/v1/boards/likes/set', { key: 'a', count: 1 });
      const deletedAt = Date.now();
      await server.call('DELETE', '/v1/boards/likes');
      const { deletes, reads } = proxy.bill;
      await soon(async () => {
        await meanwhile?.(server);
        assert.ok(proxy.bill.deletes > deletes);
      });
      assert.ok(Date.now() - deletedAt > 5000, 'it was reclaimed early');
      assert.ok(proxy.bill.reads - reads < 30, `${proxy.bill.reads - reads} reads`);
    };
    const deliverDue = async (server) => {
      if (!(queue.tasks[0]?.time <= Date.now())) return;
      assert.equal((await queue.deliver(queue.tasks.shift(), server)).status, 200);
    };
    await Promise.all([
      reclaim(),
      reclaim({ args: TASKS, env: { CLOUD_TASKS_EMULATOR_HOST: queue.host } }, deliverDue),
    ]);
  });

  test('says what to do about a quota or missing credentials', async (t) => {
    const { proxy, start } = await open(t);
    const server = await start();
    proxy.intercept = ({ method }) =>
      method === 'commit' ? failure('RESOURCE_EXHAUSTED', 'Quota exceeded.') : undefined;
    const [write] = await Promise.all([
      server.request('POST', '/v1/boards/likes/increment', { key: 'a' }),
      assert.rejects(start({ env: withoutEmulator(proxy) }), /set GOOGLE_APPLICATION_CREDENTIALS/),
    ]);
    assert.equal(write.status, 503);
    assert.match(write.json.error.message, /enable billing/);
  });
});
