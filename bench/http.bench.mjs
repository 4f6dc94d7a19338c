// Tally over HTTP beside Valkey with `appendfsync always`, neither of them pipelined.
import { UNPIPELINED, fillKeys, increments, reads } from './http/loads.mjs';
import { redisBenchmark } from './support/loads.mjs';
import { moveToLoadCore } from './support/processes.mjs';
import { format, interleaved, quick, table, wanted } from './support/report.mjs';
import { peer, startPeer, startTally } from './support/servers.mjs';

const KEYS = quick ? 200_000 : 1_000_000;
const MEMBER = 'member:__rand_int__';

await moveToLoadCore();
const [tally, other] = [await startTally({ redis: false }), await startPeer()];
await fillKeys(tally, 'b', KEYS);
await redisBenchmark(other, ['ZINCRBY', 'b', 1, MEMBER], { keys: KEYS, requests: 2 * KEYS });

const cases = [
  {
    title: `Increments, uniform over ${format.count(KEYS)} keys`,
    target: '1.8x',
    load: () => increments(tally, 'b', KEYS),
    command: ['ZINCRBY', 'b', 1, MEMBER],
  },
  {
    title: 'Increments of one hot key',
    load: () => increments(tally, 'b', 1),
    command: ['ZINCRBY', 'b', 1, 'member:000000000000'],
  },
  {
    title: 'Reads of one count',
    load: () => reads(tally, '/v1/boards/b/counts?key=member:000000000007'),
    command: ['ZSCORE', 'b', 'member:000000000007'],
  },
  {
    title: 'Reads of the top 10',
    load: () => reads(tally, '/v1/boards/b/top'),
    command: ['ZREVRANGE', 'b', 0, 9, 'WITHSCORES'],
  },
];

const row = table('HTTP, 256 connections, no pipelining', [
  ...['Work', 'Tally', peer.name, 'Ratio', 'Target'],
  ...['p99, Tally', `p99, ${peer.name}`],
]);
for (const { title, target = '', load, command } of cases.filter(({ title }) => wanted(title))) {
  const [ours, theirs] = await interleaved([
    load,
    () => redisBenchmark(other, command, { ...UNPIPELINED, keys: KEYS }),
  ]);
  row(
    ...[title, format.rate(ours.rate), format.rate(theirs.rate)],
    ...[format.ratio(ours.rate / theirs.rate), target, format.ms(ours.p99Ms), format.ms(theirs.p99Ms)],
  );
}
await Promise.all([tally.stop(), other.stop()]);
