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

onEveryStore(({ fresh }) => {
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
