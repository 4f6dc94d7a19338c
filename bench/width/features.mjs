// Every feature, by each interface that offers it. Each is given {server, redis, tally, page, site,
// size, file} and the number of the round. The board "likes" has `size` keys with daily windows, of
// which the keys from `crowded(0)` on have many users each, and the users from `busy(0)` on many keys.
import { times } from '../../tests/google/project.mjs';
import { openStream } from '../../tests/http/support.mjs';

export const ROUNDS = 3;
export const keyOf = (n) => `/posts/${(Math.imul(n, 0x9e3779b1) >>> 0).toString(36)}`;
export const crowded = (n) => `/crowded/${n}`;
export const busy = (n) => `busy-${n}`;

const B = '/v1/boards/likes';
const middle = ({ size }) => keyOf(size / 2);
const hundred = ({ size }) => times(100, (i) => keyOf((i * size) / 100));
const get = (path) => (it) => it.server.call('GET', typeof path === 'string' ? path : path(it));
const post = (path, body) => (it, round) => it.server.call('POST', path, body(it, round));

async function firstEvent({ server }) {
  const stream = await openStream(server, 'top=likes');
  if (stream.events.length === 0) await new Promise((seen) => stream.response.once('data', seen));
  stream.close();
}

async function firstWatched({ tally }) {
  const { child, done } = tally.start('watch', 'likes', '--top');
  await new Promise((seen) => child.stdout.once('data', seen));
  child.kill();
  await done;
}

async function showElements({ server, site, page }) {
  site.show(server.url, '<tally-like board="likes"></tally-like><tally-top board="likes">');
  await page.goto(site.url);
  await page.locator('[part=item]').first().waitFor();
}

async function showDashboard({ server, page }) {
  await page.goto('about:blank');
  await page.goto(`${server.url}/#/boards/likes`);
  await page.locator('.ranking .key').first().waitFor();
}

// Those marked `linear` have work to do for each counter, or for a fixed share of them.
export const features = {
  'HTTP': {
    'Increment with an id': post(`${B}/increment`, (it, n) => ({ key: '/a', user: `u${n}`, id: `r${n}` })),
    Undo: post(`${B}/undo`, (it, n) => ({ key: '/a', user: `u${n}` })),
    'Batch of 100 likes': post('/v1/batch', (it, n) => ({
      increments: hundred(it).map((key) => ({ board: 'likes', key, user: `batch-${n}` })),
    })),
    'Read of 100 counts in a rolling window': post('/v1/read', (it) => ({
      counters: hundred(it).map((key) => ({ board: 'likes', key, window: '7d' })),
    })),
    'Top 100': get(`${B}/top?limit=100`),
    'Top 100 of a past day': get((it) => `${B}/top?limit=100&window=day&at=${it.yesterday}`),
    'Top 100 of a rolling window': get(`${B}/top?limit=100&window=7d`),
    'A middle rank with neighbours': get((it) => `${B}/rank?around=5&key=${middle(it)}`),
    'History of 30 days': get((it) => `${B}/history?key=${middle(it)}`),
    'Search by prefix': get(`${B}/counters?limit=100&prefix=/posts/1`),
    Badge: get((it) => `${B}/badge.svg?key=${middle(it)}`),
    'Opening a stream': firstEvent,
    'Set with a title': post(`${B}/set`, (it, n) => ({ key: middle(it), count: n, title: 'A' })),
    'Hiding a key': (it, n) => it.server.call('PATCH', B, { hidden: [keyOf(n)] }),
    'Merging a crowded key (linear)': post(`${B}/merge`, (it, n) => ({
      from: crowded(n),
      into: `/merged/${n}`,
    })),
    'Deleting a crowded key': post(`${B}/delete`, (it, n) => ({ key: `/merged/${n}` })),
    'Erasing a busy user (linear)': post(`${B}/erase`, (it, n) => ({
      user: busy(n),
      keep_counts: false,
    })),
  },
  'Redis protocol': {
    '`TALLY.INCR`': ({ redis }, n) => redis.call('TALLY.INCR', 'likes', '/b', 1, 'USER', n),
    '`ZMSCORE` of 100': (it) => it.redis.zmscore('likes', hundred(it)),
    '`ZADD` of 100': (it, n) => it.redis.zadd('likes', ...hundred(it).flatMap((key) => [n, key])),
    '`ZREVRANK`, a middle key': (it) => it.redis.zrevrank('likes', middle(it)),
    '`ZREVRANGE`, a middle page': ({ redis, size }) =>
      redis.zrevrange('likes', size / 2, size / 2 + 49),
  },
  'Command line': {
    '`increment`': ({ tally }, n) => tally('increment', 'likes', '/c', '--user', `u${n}`),
    '`top`': ({ tally }) => tally('top', 'likes'),
    '`watch`': firstWatched,
    '`export` (linear)': async (it) => void (it.csv = await it.tally('export', 'likes')),
    '`import` (linear)': (it, n) => it.tally('import', `copy-${n}`, { input: it.csv }),
    '`board --delete`': ({ tally }, n) => tally('board', `copy-${n}`, '--delete'),
    '`backup` (linear)': ({ tally, file }) => tally('backup', file),
  },
  Chromium: {
    'A page with a button and a list': showElements,
    "The dashboard's ranking": showDashboard,
  },
};
