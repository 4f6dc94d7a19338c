// Loads that the design was not tuned to, each with the longest wait of a second client, which
// reads a count and then increments one. The stock client cannot make these.
import { redisLoad } from './support/loads.mjs';
import { KEYS, SECONDS, cells, fill, watched, withPair } from './support/pair.mjs';
import { moveToLoadCore } from './support/processes.mjs';
import { format, table, wanted } from './support/report.mjs';
import { peer } from './support/servers.mjs';

const keys = format.count(KEYS);
const member = `member:{uniform:${KEYS}}`;
const longPrefix = `https://www.example.com/${'a-long-path-segment/'.repeat(8)}page-`;
const boards = KEYS / 100;

// `prepare` fills a server, and is the default fill unless given.
const shapes = [
  {
    title: `\`ZINCRBY\`, Zipf over ${keys} keys`,
    command: ['ZINCRBY', 'b', 1, `member:{zipf:${KEYS}}`],
  },
  {
    title: '`ZINCRBY`, mixed amounts up to a billion, one in eight negative',
    command: ['ZINCRBY', 'b', '{amount:1000000000}', member],
  },
  {
    title: `\`ZINCRBY\`, long keys: ${longPrefix.length + 12} bytes, alike but for the end`,
    prepare: (server) => fill(server, { keys: KEYS / 2, prefix: longPrefix }),
    command: ['ZINCRBY', 'b', 1, `${longPrefix}{uniform:${KEYS / 2}}`],
  },
  {
    title: '`ZINCRBY`, new keys only',
    prepare: () => {},
    command: ['ZINCRBY', 'b', 1, 'member:{uniform:1000000000000}'],
  },
  {
    title: `\`ZREVRANK\` among ${keys} ties`,
    prepare: (server) => fill(server, { by: 1 }),
    command: ['ZREVRANK', 'b', member],
  },
  {
    title: `\`ZINCRBY\` then \`ZREVRANK\`, starting from ${keys} ties, pipeline 1`,
    prepare: (server) => fill(server, { by: 1 }),
    command: ['ZINCRBY', 'b', 1, member, ';', 'ZREVRANK', 'b', member],
    pipeline: 1,
  },
  {
    title: `\`ZREVRANGE\`, deep pages of 100 in ${keys} keys, pipeline 4`,
    command: ['ZREVRANGE', 'b', `{number:${KEYS - 100}}`, '{plus:99}', 'WITHSCORES'],
    pipeline: 4,
  },
  {
    title: '`ZREVRANGE`, the longest range allowed: 100k members, one connection, pipeline 1',
    command: ['ZREVRANGE', 'b', 0, 99_999, 'WITHSCORES'],
    connections: 1,
    pipeline: 1,
  },
  {
    title: `\`ZINCRBY\`, ${format.count(boards)} small boards of 100 keys`,
    prepare: (server) =>
      redisLoad(server, ['ZINCRBY', `b{each:${boards}}`, 1, 'member:{uniform:100}'], {
        requests: 2 * KEYS,
      }),
    command: ['ZINCRBY', `b{uniform:${boards}}`, 1, 'member:{uniform:100}'],
  },
];

const bystander = ['ZSCORE', 'b', member, ';', 'INCR', 'bystander'];
const row = table('Other shapes: 50 connections, pipeline 64 unless stated', [
  ...['Work', 'Tally', peer.name, 'Ratio'],
  ...['Worst stall, Tally', `Worst stall, ${peer.name}`],
]);

await moveToLoadCore();
for (const { title, prepare = fill, command, ...flags } of shapes) {
  if (!wanted(title)) continue;
  await withPair(async (pair) => {
    await pair.each(prepare);
    const stalls = new Map();
    const figures = await pair.compare(async (server) => {
      const load = redisLoad(server, command, { seconds: SECONDS, ...flags });
      const { rate, secondMaxMs } = await watched(server, bystander, load);
      stalls.set(server, Math.max(stalls.get(server) ?? 0, secondMaxMs));
      return { rate };
    });
    row(title, ...cells(figures, 'rate', format.rate), ...[...stalls.values()].map(format.ms));
  });
}
