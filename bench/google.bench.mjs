// What Firestore and Datastore would bill, counted at a proxy in front of Google's emulator, beside
// the usual patterns run with the official client. Delays are the emulator's, not production's.
import assert from 'node:assert/strict';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { writeFileSync } from 'node:fs';
import { boardOf, post, times } from '../tests/google/project.mjs';
import { openApp } from '../tests/support/google-app.mjs';
import { startProxy } from '../tests/support/google-proxy.mjs';
import { emulatorVariable, modes, newProject, startEmulator } from '../tests/support/google.mjs';
import { eventually, startServer, temporaryDirectory } from '../tests/support/server.mjs';
import { wrk } from './support/loads.mjs';
import { format, median, quick, table, wanted } from './support/report.mjs';

const SECONDS = quick ? 4 : 20;
const INCREMENT = '/v1/boards/likes/increment';
// Per 100,000 in us-central1.
const DOLLARS = { reads: 0.03, writes: 0.09, deletes: 0.01 };
const placement = { document: 'like/{key}', total_document: 'likeAll/all', create_documents: true };

const costs = [];
const delays = [];
const idleness = [];
const digits = (value) => Number(value.toPrecision(3));

function addCost(mode, title, increments, bill, more = {}) {
  const each = (name) => bill[name] / increments;
  const dollars = Object.entries(DOLLARS).reduce(
    (sum, [name, price]) => sum + each(name) * price * 10,
    0,
  );
  costs.push({ mode, title, writes: each('writes'), reads: each('reads'), dollars, ...more });
}

// Runs `measure` on a new project with `count` servers and a placed board.
async function withTally(mode, host, count, measure) {
  const id = newProject();
  const [app, proxy] = await Promise.all([openApp(mode, host, id), startProxy(host)]);
  const options = { store: `${mode}://${id}`, env: { [emulatorVariable(mode)]: proxy.host } };
  const servers = await Promise.all(times(count, () => startServer(options)));
  await boardOf(servers[0], 'likes').map(placement);
  await sleep(1100);
  proxy.take();
  await measure({ mode, app, proxy, servers, server: servers[0] });
  await Promise.all(servers.map((server) => server.stop()));
  proxy.stop();
  await app.close();
}

async function timeUntil(check) {
  const start = performance.now();
  await eventually(check, 60_000);
  return performance.now() - start;
}

async function hotKey({ mode, proxy, server }) {
  const script = join(temporaryDirectory(), 'post.lua');
  writeFileSync(script, `wrk.method = "POST"\nwrk.body = '{"key":"a"}'\n`);
  const headers = { Authorization: `Bearer ${server.token}` };
  const { p50Ms } = await wrk(server.url + INCREMENT, {
    connections: 1000,
    seconds: SECONDS,
    headers,
    script,
  });
  const { documents } = proxy.bill;
  const hottest = Math.max(...documents.values()) / SECONDS;
  // The bill includes the last roll-up and the closing of the lanes.
  await sleep(2500);
  const bill = proxy.take();
  const increments = await boardOf(server, 'likes').count('a');
  addCost(mode, 'Tally: one hot key, 1,000 connections', increments, bill, { p50Ms, hottest });
}

async function coldKeys({ mode, proxy, server }) {
  const replies = [];
  const start = performance.now();
  for (let i = 0; i < 100 * SECONDS; i++) {
    await sleep(Math.max(0, start + i * 10 - performance.now()));
    const sent = performance.now();
    const reply = post(server, INCREMENT, { key: `k${i}` });
    replies.push(reply.then(({ status }) => (assert.equal(status, 200), performance.now() - sent)));
  }
  const p50Ms = median(await Promise.all(replies));
  const hottest = Math.max(...proxy.bill.documents.values()) / SECONDS;
  await sleep(2500);
  addCost(mode, 'Tally: 100 new keys a second', replies.length, proxy.take(), { p50Ms, hottest });
}

async function loneIncrements({ mode, proxy, server }) {
  for (const [key, more] of [
    ['a', {}],
    ['b', { id: 'r1' }],
  ]) {
    const sent = performance.now();
    await boardOf(server, 'likes').add(key, 1, more);
    const p50Ms = performance.now() - sent;
    await sleep(1500);
    addCost(mode, `Tally: a lone increment${more.id ? ' with an id' : ''}`, 1, proxy.take(), {
      p50Ms,
    });
  }
}

async function idle({ mode, proxy, server }) {
  const watch = async (title, seconds) => {
    proxy.take();
    await sleep(seconds * 1000);
    idleness.push([mode, title, seconds, proxy.bill.writes, proxy.bill.reads]);
  };
  await watch('No subscriber', quick ? 2 : 60);
  const topics = times(50, (i) => `counter=likes/k${i}`).join('&');
  const headers = { authorization: `Bearer ${server.token}` };
  const streams = await Promise.all(
    times(20, () => fetch(`${server.url}/v1/events?${topics}&top=likes`, { headers })),
  );
  await sleep(2500);
  await watch('20 subscribers to 50 keys and a ranking', SECONDS);
  await Promise.all(streams.map((stream) => stream.body.cancel()));
}

async function twoServers({ mode, app, servers }) {
  await Promise.all(times(1000, (i) => post(servers[i % 2], INCREMENT, { key: 'a' })));
  const ms = await timeUntil(async () => {
    assert.deepEqual(await app.top('like', 'count', 1), [['a', 1000]]);
    assert.deepEqual(await app.get('likeAll/all'), { count: 1000 });
  });
  delays.push([mode, '1,000 increments of one key through two servers', format.ms(ms)]);
}

async function burst({ mode, app, server }) {
  await Promise.all(times(2500, (i) => post(server, INCREMENT, { key: `k${i}` })));
  const ms = await timeUntil(async () =>
    assert.deepEqual(await app.get('likeAll/all'), { count: 2500 }),
  );
  assert.equal((await app.top('like', 'count', 3000)).length, 2500);
  delays.push([mode, '2,500 distinct keys', format.ms(ms)]);
}

// Ten shards, as in Firebase's guide, and no total or ranking.
async function usualPatterns(mode, host) {
  const { FieldValue } = await import('@google-cloud/firestore');
  const proxy = await startProxy(host);
  // Over REST, which the proxy can count. The client then wants something to ask for headers.
  const authClient = {
    getRequestHeaders: async () => new Headers(),
    fetch: (url, options) => fetch(`http://${proxy.host}${new URL(url).pathname}`, options),
  };
  const rest = mode === 'firestore' ? { preferRest: true } : { fallback: true };
  const { client, key, close } = await openApp(mode, proxy.host, newProject(), {
    ...rest,
    authClient,
  });
  const patterns = {
    firestore: {
      'A transaction per increment': (shard) =>
        client.runTransaction(async (transaction) => {
          const count = (await transaction.get(client.doc(shard))).get('count') ?? 0;
          transaction.set(client.doc(shard), { count: count + 1 });
        }),
      'A transform per increment': (shard) =>
        client.doc(shard).set({ count: FieldValue.increment(1) }, { merge: true }),
    },
    datastore: {
      'A transaction per increment': async (shard) => {
        const transaction = client.transaction();
        await transaction.run();
        const [entity] = await transaction.get(key(shard));
        transaction.save({ key: key(shard), data: { count: (entity?.count ?? 0) + 1 } });
        await transaction.commit();
      },
      'A transform per increment': (shard) =>
        client.save({
          key: key(shard),
          data: {},
          transforms: [{ property: 'count', increment: 1 }],
        }),
    },
  };
  // One at a time, which is their best case: nothing is retried.
  for (const [title, increment] of Object.entries(patterns[mode])) {
    const waits = [];
    for (let i = 0; i < 10 * SECONDS; i++) {
      const sent = performance.now();
      await increment(`counters/a/shards/s${i % 10}`);
      waits.push(performance.now() - sent);
    }
    addCost(mode, title, waits.length, proxy.take(), { p50Ms: median(waits) });
  }
  await close();
  proxy.stop();
}

for (const mode of modes) {
  const cases = Object.entries({
    burst,
    twoServers,
    hotKey,
    coldKeys,
    loneIncrements,
    idle,
    usualPatterns,
  });
  const chosen = cases.filter(([name]) => wanted(`${mode} ${name}`));
  if (chosen.length === 0) continue;
  const { host, stop } = await startEmulator(mode);
  for (const [, measure] of chosen) {
    if (measure === usualPatterns) await usualPatterns(mode, host);
    else await withTally(mode, host, measure === twoServers ? 2 : 1, measure);
  }
  await stop();
}

const costRow = table('Billed operations on Google Cloud, counted on the emulator', [
  ...['Mode', 'Case', 'Writes each', 'Reads each', 'Increments a write', 'A million'],
  ...['Against a transaction each', 'Median reply', 'Hottest document'],
]);
for (const { mode, title, writes, reads, dollars, p50Ms, hottest } of costs) {
  const usual = costs.find((cost) => cost.mode === mode && cost.title.startsWith('A transaction'));
  costRow(
    ...[mode, title, digits(writes), digits(reads), digits(1 / writes), `$${digits(dollars)}`],
    usual ? `${digits(dollars / usual.dollars)}x the cost` : '',
    ...[format.ms(p50Ms), hottest ? `${digits(hottest)} writes/s` : ''],
  );
}
const delayRow = table("From the last reply until the app's own query shows it", [
  'Mode',
  'Load',
  'Delay',
]);
for (const row of delays) delayRow(...row);
const idleRow = table('An idle server', ['Mode', 'Case', 'Seconds', 'Writes', 'Reads']);
for (const row of idleness) idleRow(...row);
