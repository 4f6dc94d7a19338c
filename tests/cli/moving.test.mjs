// A backup taken under load on each store restores on the embedded one, and from there on each.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { test } from 'node:test';
import { eventually, startServer, temporaryDirectory } from '../support/server.mjs';
import { onEveryStore } from '../support/stores.mjs';
import { clientOf, numberedCounts } from './support.mjs';

const time = new Date().toISOString();
const day = ['--window', 'day', '--at', time.slice(0, 10)];
const patience = 30_000;

// Google's stores list keys in an order of their own.
const rowsOf = async (tally, ...words) =>
  (await tally('export', ...words, '--json')).trim().split('\n').sort().map(JSON.parse);
const sumOf = (rows) => rows.reduce((sum, { count }) => sum + count, 0);

const stateOf = async (tally) => ({
  boards: (await tally.json('board')).boards,
  tokens: await tally.json('token'),
  pages: await rowsOf(tally, 'pages'),
  likes: await rowsOf(tally, 'likes'),
  likesOfDay: await rowsOf(tally, 'likes', ...day),
});

async function fill(tally) {
  await tally('import', 'pages', { input: `${numberedCounts(150)}/zero,0\n__x__,-4\n` });
  await tally('board', 'likes', 'user_limit=1', 'keys=url', 'windows=day', 'hidden=/secret');
  for (const [key, user] of [['/old', 'u1'], ['/new', 'u2'], ['/secret', 'u1']]) {
    await tally('increment', 'likes', key, '--user', user, '--time', time);
  }
  await tally('merge', 'likes', '/old', '/new');
  await tally('set', 'likes', '/new', '--title', 'News');
  await tally('increment', 'pages', '/once', '--id', 'r1');
  return (await tally('token', 'create', 'app', 'likes=read')).trim();
}

// Each batch adds 1 to two boards, so a backup that is of one moment has them equal.
async function backUpUnderLoad(server, file) {
  let acknowledged = 0;
  let running = true;
  const load = Array.from({ length: 4 }, async (_, worker) => {
    for (let round = 0; running; round++) {
      const key = `/${(worker + round) % 5}`;
      const increments = ['left', 'right'].map((board) => ({ board, key }));
      const { status } = await server.request('POST', '/v1/batch', { increments });
      if (status === 200) acknowledged++;
    }
  });
  try {
    await eventually(() => assert.ok(acknowledged >= 12), patience);
    const before = acknowledged;
    await clientOf(server)('backup', file);
    return before;
  } finally {
    running = false;
    await Promise.all(load);
  }
}

async function restored(t, options, file) {
  const server = await startServer(options);
  t.after(() => server.stop());
  await clientOf(server)('restore', file);
  return server;
}

// The documents of an app, through the emulator's REST API.
function documentsOf({ store, env }) {
  const project = new URL(store).host;
  const base = `http://${env.FIRESTORE_EMULATOR_HOST}/v1/projects/${project}/databases/(default)`;
  const call = async (method, path, fields) => {
    const headers = { authorization: 'Bearer owner' };
    const body = fields && JSON.stringify({ fields });
    return (await fetch(`${base}/documents/${path}`, { method, headers, body })).json();
  };
  return {
    write: (path, fields) => call('PATCH', path, fields),
    countOf: async (path) => Number((await call('GET', path)).fields.count.integerValue),
  };
}

function defineDocumentTests(fresh) {
  test("a restore touches an app's documents only when asked to", async (t) => {
    const startApp = async (count) => {
      const options = await fresh();
      const documents = documentsOf(options);
      await documents.write('posts/a', { count: { integerValue: count } });
      const server = await startServer(options);
      t.after(() => server.stop());
      return [clientOf(server), documents];
    };
    const file = join(temporaryDirectory(), 'mapped');
    const [origin] = await startApp(7);
    await origin('board', 'likes', 'document=posts/{key}');
    await origin('increment', 'likes', 'a');
    await origin('backup', file);

    const [copy, untouched] = await startApp(100);
    assert.match((await copy.start('restore', file).done).stderr, /--keep-documents/);
    assert.equal((await copy.json('increment', 'likes', 'a')).count, 9);
    assert.equal(await untouched.countOf('posts/a'), 100);

    const [mapped, overwritten] = await startApp(100);
    await mapped('restore', file, '--keep-documents');
    await eventually(async () => {
      assert.equal(await overwritten.countOf('posts/a'), 8);
      assert.equal((await mapped.json('board', 'likes')).total, 8);
    }, patience);

    const embedded = await startServer();
    t.after(() => embedded.stop());
    await clientOf(embedded).fails(1, /only Firestore/, 'restore', file, '--keep-documents');
    await clientOf(embedded)('restore', file);
    assert.equal(await clientOf(embedded)('export', 'likes'), 'key,count\na,8\n');
  });

  test("counts come in from an app's map of them", async (t) => {
    const options = await fresh();
    await documentsOf(options).write('stats/views', { a: { integerValue: 3 } });
    const server = await startServer();
    t.after(() => server.stop());
    const from = `${options.store}?layout=map&document=stats/views`;
    await clientOf(server)('import', 'views', '--from', from, { env: options.env });
    assert.equal(await clientOf(server)('export', 'views'), 'key,count\na,3\n');
  });
}

onEveryStore(({ name, fresh }) => {
  if (name === 'firestore') defineDocumentTests(fresh);

  test('a backup taken under load moves to the embedded store and back', async (t) => {
    const [outward, back] = ['outward', 'back'].map((name) => join(temporaryDirectory(), name));
    const origin = await startServer(await fresh());
    t.after(() => origin.stop());
    const token = await fill(clientOf(origin));
    const acknowledged = await backUpUnderLoad(origin, outward);

    const embedded = clientOf(await restored(t, {}, outward));
    const state = await stateOf(embedded);
    const left = await rowsOf(embedded, 'left');
    assert.deepEqual(await rowsOf(embedded, 'right'), left);
    assert.ok(sumOf(left) >= acknowledged);
    for (const { name, total } of state.boards) {
      assert.equal(total, sumOf(await rowsOf(embedded, name)), name);
    }
    const atRest = ({ boards, ...rest }) => [rest, boards.filter(({ name }) => name in rest)];
    await eventually(
      async () => assert.deepEqual(atRest(await stateOf(clientOf(origin))), atRest(state)),
      patience,
    );
    await origin.stop();

    await embedded('backup', back);
    const server = await restored(t, await fresh(), back);
    const tally = clientOf(server);
    await eventually(async () => assert.deepEqual(await stateOf(tally), state), patience);
    assert.equal(await tally('export', 'left'), await embedded('export', 'left'));

    // The ids, users' marks, aliases and tokens came along.
    assert.match(await tally('increment', 'pages', '/once', '--id', 'r1'), /duplicate/);
    assert.match(await tally('increment', 'likes', '/old', '--user', 'u2'), /user_limit/);
    assert.equal((await tally.json('undo', 'likes', '/new', 'u1')).count, 1);
    assert.match(await clientOf({ url: server.url, token })('get', 'likes', '/old'), /\/new +1/);
  });
});
