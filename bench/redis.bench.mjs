// Tally beside Valkey with `appendfsync always`, under the stock benchmark client.
import { loadLikeScript } from './support/likes.mjs';
import { redisBenchmark } from './support/loads.mjs';
import { KEYS, SECONDS, cells, fill, watched, withPair } from './support/pair.mjs';
import { moveToLoadCore } from './support/processes.mjs';
import { format, table, wanted } from './support/report.mjs';
import { peer } from './support/servers.mjs';

const MEMBER = 'member:__rand_int__';
const keys = `${format.count(KEYS)} keys`;
const increment = ['ZINCRBY', 'b', 1, MEMBER];
const stock = (server, command, options) =>
  redisBenchmark(server, command, { keys: KEYS, seconds: SECONDS, ...options });

async function likeCommand(server, key) {
  const user = 'user:__rand_int__';
  if (server.name === 'Tally') {
    await server.call('PATCH', '/v1/boards/likes', { user_limit: 1 });
    return ['TALLY.INCR', 'likes', key, 1, 'USER', user];
  }
  return [...(await loadLikeScript(server, 'ARGV[2]')), user, key];
}

const rankingReads = [
  ...['ZREVRANGE', 'b', 0, 99, 'WITHSCORES', ';'],
  ...['ZREVRANK', 'b', `member:{uniform:${KEYS}}`],
];

const onLargeBoard = [
  {
    title: `\`ZINCRBY\`, uniform over ${keys}`,
    target: '8x',
    measure: (server) => stock(server, increment),
  },
  {
    title: 'The same while a second client reads the top 100 and a rank 100 times a second',
    target: '8x',
    measure: (server) => watched(server, rankingReads, stock(server, increment)),
    delay: { title: "p99 of that client's reads", field: 'secondP99Ms', target: 'at most 1x' },
  },
  {
    title: `\`ZSCORE\`, ${keys}`,
    target: '2x',
    measure: (server) => stock(server, ['ZSCORE', 'b', MEMBER]),
  },
  {
    title: `\`ZREVRANK\`, ${keys}`,
    target: '2x',
    measure: (server) => stock(server, ['ZREVRANK', 'b', MEMBER]),
  },
  {
    title: 'One connection, one increment at a time',
    target: '',
    measure: (server) => stock(server, increment, { connections: 1, pipeline: 1 }),
    delay: { title: 'Its median delay', field: 'p50Ms', target: 'at most 1.1x' },
  },
];

const onEmptyServer = [
  {
    title: '`ZINCRBY`, one hot key',
    target: '5x',
    measure: (server) => stock(server, ['ZINCRBY', 'b', 1, 'member:hot']),
  },
  {
    title: '`PING`, which shows the most that this client can send',
    target: '',
    measure: (server) => stock(server, ['PING']),
  },
  {
    title: `Likes by distinct users over ${keys}, against a script`,
    target: '2x',
    measure: async (server) => stock(server, await likeCommand(server, MEMBER)),
  },
  {
    title: 'Likes by distinct users of one hot key, against a script',
    target: '2x',
    measure: async (server) => stock(server, await likeCommand(server, 'hot'), { keys: 2e9 }),
  },
];

const row = table('Redis protocol: 50 connections, pipeline 64, each write synced', [
  'Work',
  'Tally',
  peer.name,
  'Ratio',
  'Target',
]);

async function report(pair, { title, target, measure, delay }) {
  const figures = await pair.compare(measure);
  row(title, ...cells(figures, 'rate', format.rate), target);
  if (delay) row(delay.title, ...cells(figures, delay.field, format.ms), delay.target);
}

await moveToLoadCore();
const chosen = (works) => works.filter(({ title }) => wanted(title));
if (chosen(onLargeBoard).length > 0) {
  await withPair(async (pair) => {
    await pair.each(fill);
    for (const work of chosen(onLargeBoard)) await report(pair, work);
  });
}
for (const work of chosen(onEmptyServer)) await withPair((pair) => report(pair, work));
