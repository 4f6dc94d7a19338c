// Each feature once at a time on each store, on a small board, a usual one and one ten times that.
import { join } from 'node:path';
import { Redis } from 'ioredis';
import { clientOf } from '../tests/cli/support.mjs';
import { temporaryDirectory } from '../tests/support/server.mjs';
import { backends } from '../tests/support/stores.mjs';
import { launch } from '../tests/web/browser.mjs';
import { PUBLIC, startSite } from '../tests/web/site.mjs';
import { format, median, quick, table, wanted } from './support/report.mjs';
import { startTally } from './support/servers.mjs';
import { ROUNDS, busy, crowded, features, keyOf } from './width/features.mjs';

const USUAL_KEYS = { embedded: 100_000, postgres: 10_000, firestore: 200, datastore: 200 };
const DAY_MS = 86_400_000;
const daysAgo = (days) => new Date(Date.now() - days * DAY_MS).toISOString();

function* likes(size) {
  for (let n = 0; n < size; n++) {
    yield { key: keyOf(n), user: `user-${n}`, by: 1 + (n % 7) ** 2, time: daysAgo(n % 3) };
    if (n % 100 >= ROUNDS) continue;
    yield { key: crowded(n % 100), user: `user-${n}` };
    yield { key: keyOf(n), user: busy(n % 100) };
  }
}

async function fill(server, size) {
  const settings = { user_limit: 50, windows: ['day', '7d'], public: PUBLIC };
  await server.call('PATCH', '/v1/boards/likes', settings);
  const all = Array.from(likes(size), (like) => ({ board: 'likes', ...like }));
  for (let first = 0; first < all.length; first += 500) {
    await server.call('POST', '/v1/batch', { increments: all.slice(first, first + 500) });
  }
}

// Gives the milliseconds of each feature's rounds, by "INTERFACE: FEATURE".
async function measure(options, size, browser, site) {
  const server = await startTally({ ...options, prefix: [] });
  await fill(server, size);
  const page = await browser.newPage();
  await page.goto(server.url);
  await page.getByLabel('Token', { exact: true }).fill(server.token);
  await page.keyboard.press('Enter');
  await page.locator('.board-card').waitFor();
  await page.goto('about:blank');
  const redis = new Redis({ host: '127.0.0.1', port: server.redisPort, password: server.token });
  const it = { server, redis, page, site, size, tally: clientOf(server) };
  it.yesterday = daysAgo(1).slice(0, 10);
  it.file = join(temporaryDirectory(), 'backup');

  const times = new Map();
  for (const [name, offered] of Object.entries(features)) {
    for (const [title, use] of Object.entries(offered)) {
      const rounds = [];
      while (rounds.length < ROUNDS) {
        const start = performance.now();
        await use(it, rounds.length);
        rounds.push(performance.now() - start);
      }
      times.set(`${name}: ${title}`, rounds);
    }
  }
  redis.disconnect();
  await page.close();
  await server.stop();
  return times;
}

const [browser, site] = [await launch(), await startSite()];
for (const { name, skip, start } of backends) {
  if (skip || !wanted(name)) continue;
  const { fresh, stop } = await start();
  const sizes = [100, USUAL_KEYS[name], ...(quick ? [] : [10 * USUAL_KEYS[name]])];
  const runs = [];
  for (const size of sizes) runs.push(await measure(await fresh(), size, browser, site));
  await stop();
  const row = table(`Each feature on the store ${name}: medians of ${ROUNDS}`, [
    ...['Feature', ...sizes.map((size) => `${format.count(size)} keys`)],
    ...['Last step', 'First time on the largest'],
  ]);
  for (const title of runs[0].keys()) {
    const medians = runs.map((times) => median(times.get(title)));
    const growth = format.ratio(medians.at(-1) / medians.at(-2));
    row(title, ...medians.map(format.ms), growth, format.ms(runs.at(-1).get(title)[0]));
  }
}
site.stop();
await browser.close();
