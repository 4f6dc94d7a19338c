// Likes by distinct users over HTTP, and what many stored likes and windows cost.
import { UNPIPELINED, fillKeys, increments, likes, storeLikes, totalOf } from './http/loads.mjs';
import { loadLikeScript } from './support/likes.mjs';
import { redisBenchmark } from './support/loads.mjs';
import { KEYS, cells, discard, withPair } from './support/pair.mjs';
import { moveToLoadCore, residentBytes } from './support/processes.mjs';
import { format, interleaved, quick, table, wanted } from './support/report.mjs';
import { peer, startTally } from './support/servers.mjs';

const row = table('Likes and windows over HTTP, 256 connections, no pipelining', [
  ...['Work', 'Tally', 'Compared with', 'Its figure', 'Result', 'Target'],
]);

function rateRow(title, ours, name, theirs, target) {
  const [first, second, ratio] = cells([ours, theirs], 'rate', format.rate);
  row(title, first, name, second, ratio, target);
}

const newLikes = (tally) => tally.call('PATCH', '/v1/boards/likes', { user_limit: 1 });

async function besidePeer(title) {
  const [ours, theirs] = await withPair(({ compare }) =>
    compare(async (server) => {
      if (server.name === 'Tally') return newLikes(server).then(() => likes(server, 'likes'));
      // The same 1,000 posts.
      const script = await loadLikeScript(server, "'post:' .. string.sub(ARGV[1], -3)");
      const command = [...script, 'user:__rand_int__'];
      return redisBenchmark(server, command, { ...UNPIPELINED, keys: 2e9 });
    }),
  );
  rateRow(title, ours, `${peer.name}, in a script`, theirs, '1.2x');
}

async function withManyStored() {
  const tally = await startTally();
  await newLikes(tally);
  const stages = [];
  for (const target of quick ? [200_000, 2_000_000] : [1_000_000, 20_000_000]) {
    await storeLikes(tally, 'likes', target);
    const stored = format.count(await totalOf(tally, 'likes'));
    const bytes = residentBytes(tally);
    const [{ rate }] = await interleaved([() => likes(tally, 'likes')]);
    stages.push({ stored, bytes, rate });
  }
  const [few, many] = stages;
  rateRow(`Likes with ${many.stored} stored`, many, `With ${few.stored}`, few, '0.5x');
  row(
    ...[`Memory with ${many.stored} stored`, format.bytes(many.bytes)],
    ...[`With ${few.stored}`, format.bytes(few.bytes)],
    ...[`${((many.bytes - few.bytes) / 1e6).toFixed(0)} MB more`, 'under 64 MB'],
  );
  await discard(tally);
}

async function withWindows(title) {
  const tally = await startTally();
  await tally.call('PATCH', '/v1/boards/windowed', { windows: ['day', 'week', '7d'] });
  const boards = ['windowed', 'plain'];
  for (const board of boards) await fillKeys(tally, board, KEYS);
  // A rolling list is kept up only once someone has asked for it.
  await tally.call('GET', '/v1/boards/windowed/top?window=7d');
  const [windowed, plain] = await interleaved(
    boards.map((board) => () => increments(tally, board, KEYS)),
  );
  rateRow(`${title}, ${format.count(KEYS)} keys`, windowed, 'No windows', plain, '0.5x');
  await discard(tally);
}

await moveToLoadCore();
for (const [title, measure] of [
  ['Likes by distinct users', besidePeer],
  ['Many stored likes', withManyStored],
  ['Increments with day, week and 7d windows', withWindows],
]) {
  if (wanted(title)) await measure(title);
}
