import assert from 'node:assert/strict';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { after, test } from 'node:test';
import { startServer, temporaryDirectory } from '../support/server.mjs';
import {
  clientOf,
  closed,
  fileWith,
  interrupt,
  numberedCounts,
  run,
  startProxy,
} from './support.mjs';

const source = await startServer();
const tally = clientOf(source);
after(() => source.stop());

const counts = numberedCounts(9500);
const file = join(temporaryDirectory(), 'tally.backup');
await tally('import', 'views', { input: counts });
await tally('backup', file);
const backup = readFileSync(file, 'utf8');

async function emptyServer(t) {
  const server = await startServer();
  t.after(() => server.stop());
  return [server, clientOf(server)];
}

test('the file is private, and can be checked without a server', async () => {
  assert.equal(statSync(file).mode & 0o777, 0o600);
  assert.deepEqual(readdirSync(dirname(file)), ['tally.backup']);
  const piped = fileWith(await tally('backup', '-'));
  const { stdout } = await run(['restore', piped, '--dry-run', '--url', `http://${closed}`]);
  assert.equal(stdout, 'The backup is whole: 1 board, 9500 counters and 0 tokens.\n');
});

test('a backup that is cut off or stopped spares the one before it', async () => {
  const previous = fileWith('the last good backup', 'nightly');
  const cutting = await startProxy(source, ({ reply }) => reply.slice(0, 50_000));
  await clientOf(cutting).fails(1, /cut short/, 'backup', previous);

  const stalling = await startProxy(source, async () => {
    running.child.kill('SIGINT');
    await running.done;
    return null;
  });
  const running = clientOf(stalling).start('backup', previous);
  assert.notEqual((await running.done).status, 0);
  assert.equal(readFileSync(previous, 'utf8'), 'the last good backup');
  assert.deepEqual(readdirSync(dirname(previous)), ['nightly']);
});

test('a damaged, cut, newer or foreign file is refused before any call', async () => {
  const nobody = clientOf({ url: `http://${closed}` });
  for (const [contents, message] of [
    [backup.replace('"/09000",9001', '"/09000",9002'), /checksum does not match/],
    [backup.slice(0, -30), /cut short/],
    [backup.slice(0, backup.lastIndexOf('{')), /cut short/],
    [backup.replace('"tally_backup":1', '"tally_backup":2'), /newer Tally/],
    [counts, /not a file that `tally backup` wrote/],
    ['', /not a file that `tally backup` wrote/],
  ]) {
    await nobody.fails(1, message, 'restore', fileWith(contents));
  }
});

test('a server that is not empty is refused', async (t) => {
  const [, target] = await emptyServer(t);
  await target('increment', 'other', 'k');
  await target.fails(1, /not empty: it has the board "other"/, 'restore', file);
  await target('board', 'other', '--delete');
  await target('restore', file);
  await target.fails(1, /not empty/, 'restore', file);
});

test('a board that was deleted comes back, and stays after a restart', async (t) => {
  let server = await startServer();
  t.after(() => server.stop());
  const client = clientOf(server);
  const own = join(temporaryDirectory(), 'own.backup');
  await client('import', 'views', { input: counts });
  await client('backup', own);
  for (let round = 0; round < 2; round++) {
    await client('board', 'views', '--delete');
    await client('restore', own);
  }
  await server.stop();
  server = await server.restart();
  assert.equal(await client('export', 'views'), counts);
});

test('half a restore shows nothing, and running it again completes it', async (t) => {
  const [server, target] = await emptyServer(t);
  await interrupt(server, /"stage"/, 4, 'restore', file);
  assert.deepEqual(await target.json('board'), { boards: [] });
  assert.doesNotMatch(await target('backup', '-'), /"board"/);
  await target('restore', file);
  assert.equal(await target('export', 'views'), counts);
  assert.equal((await target.json('board', 'views')).total, (9500 * 9501) / 2);
});

test('a restore outlasts lost replies', async (t) => {
  const [server, target] = await emptyServer(t);
  const seen = new Set();
  const lossy = await startProxy(server, ({ body, reply }) => {
    const isResent = seen.has(body);
    seen.add(body);
    return isResent || body.includes('"begin"') ? reply : null;
  });
  await clientOf(lossy)('restore', file);
  assert.equal(await target('export', 'views'), counts);
});

test('a board that an app creates meanwhile is not overwritten', async (t) => {
  const [server, target] = await emptyServer(t);
  const meddling = await startProxy(server, async ({ body, reply }) => {
    if (body.includes('"begin"')) await target('increment', 'views', 'early');
    return reply;
  });
  await clientOf(meddling).fails(1, /views.*not complete/, 'restore', file);
  assert.equal(await target('export', 'views'), 'key,count\nearly,1\n');
  await target('board', 'views', '--delete');
  await target('restore', file);
  assert.equal(await target('export', 'views'), counts);
});

test('counts whose running sum would overflow, and the largest settings, restore', async (t) => {
  const [[server, origin], [, target]] = [await emptyServer(t), await emptyServer(t)];
  for (const [key, count] of [['c', '-5'], ['a', '9223372036854775807'], ['b', '3']]) {
    await origin('set', 'edge', key, count);
  }
  const hidden = Array.from({ length: 1000 }, (_, index) => `${index}`.padEnd(1000, 'x'));
  await server.call('PATCH', '/v1/boards/edge', { hidden });
  await target('restore', fileWith(await origin('backup', '-')));
  assert.equal(await target('export', 'edge'), await origin('export', 'edge'));
  assert.equal(await target('board', 'edge', '--json'), await origin('board', 'edge', '--json'));
});

// A backup of each format version stays here, so that every later release is held to it.
test('a backup in format 1 restores', async (t) => {
  const [, target] = await emptyServer(t);
  await target('restore', new URL('format-1.backup', import.meta.url).pathname);
  assert.equal(await target('export', 'likes', '--titles'), 'key,count,title\n/new,2,News\n');
  assert.match(await target('get', 'likes', '/old', '--user', 'ada'), /\/new +2 +1/);
  assert.match(await target('token'), /^app +likes=read$/m);
  assert.match(await target('export', 'likes', '--window', 'day', '--at', '2026-10-24'), /new,2/);
});
