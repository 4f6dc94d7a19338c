// Tally over HTTP beside Valkey with `appendfsync always`, neither of them pipelined.
import { UNPIPELINED, increments, reads } from './http/loads.mjs';
import { redisBenchmark } from './support/loads.mjs';
import { KEYS, cells, fill, withPair } from './support/pair.mjs';
import { moveToLoadCore } from './support/processes.mjs';
import { format, table, wanted } from './support/report.mjs';
import { peer } from './support/servers.mjs';

const FIRST = 'member:000000000000';

const cases = [
  {
    title: `Increments, uniform over ${format.count(KEYS)} keys`,
    target: '1.8x',
    load: (tally) => increments(tally, 'b', KEYS),
    command: ['ZINCRBY', 'b', 1, 'member:__rand_int__'],
  },
  {
    title: 'Increments of one hot key',
    load: (tally) => increments(tally, 'b', 1),
    command: ['ZINCRBY', 'b', 1, FIRST],
  },
  {
    title: 'Reads of one count',
    load: (tally) => reads(tally, `/v1/boards/b/counts?key=${FIRST}`),
    command: ['ZSCORE', 'b', FIRST],
  },
  {
    title: 'Reads of the top 10',
    load: (tally) => reads(tally, '/v1/boards/b/top'),
    command: ['ZREVRANGE', 'b', 0, 9, 'WITHSCORES'],
  },
  {
    title: 'Requests that do no work, which shows the ceiling of the load generator',
    load: (tally) => reads(tally, '/healthz'),
    command: ['PING'],
  },
].filter(({ title }) => wanted(title));

const columns = ['Work', 'Tally', peer.name, 'Ratio', 'Target', 'Our p99', 'Its p99'];
const row = table('HTTP, 256 connections, no pipelining', columns);

await moveToLoadCore();
await withPair(async ({ each, compare }) => {
  await each(fill);
  for (const { title, target = '', load, command } of cases) {
    const figures = await compare((server) =>
      server.name === 'Tally'
        ? load(server)
        : redisBenchmark(server, command, { ...UNPIPELINED, keys: KEYS }),
    );
    const delays = figures.map(({ p99Ms }) => format.ms(p99Ms));
    row(title, ...cells(figures, 'rate', format.rate), target, ...delays);
  }
});
