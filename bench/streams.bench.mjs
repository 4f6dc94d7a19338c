// How long a change takes to reach every subscriber of one key, from the moment it is sent, and what
// a subscriber costs. The peer is Valkey's publish and subscribe, with INCR and PUBLISH in a script.
import { once } from 'node:events';
import { connect } from 'node:net';
import { setTimeout as sleep } from 'node:timers/promises';
import { moveToLoadCore, residentBytes } from './support/processes.mjs';
import { format, median, quick, table } from './support/report.mjs';
import { peer, startPeer, startTally, withClient } from './support/servers.mjs';

const CHANGES = quick ? 5 : 20;
const CONNECTING_AT_ONCE = 200;

// Both servers send each count as `"count":N}`. With `busy`, other changes follow one another
// without a pause, and a later count also shows that a subscriber has the measured one.
async function measure({ server, port, request, ready, increment }, subscribers, busy) {
  const shared = Buffer.alloc(1 << 16);
  const seen = new Array(subscribers).fill(-1);
  let wanted = 0;
  let waiting;
  let allSeen;
  const untilSeenBy = (count) => new Promise((resolve) => ([waiting, allSeen] = [count, resolve]));
  const reader = (index) => (size) => {
    const text = shared.latin1Slice(0, size);
    const latest = text.includes(ready)
      ? 0
      : parseInt(text.slice(text.lastIndexOf('"count":') + 8));
    if (!(latest >= 0)) return;
    if (seen[index] < wanted && latest >= wanted && --waiting === 0) allSeen();
    seen[index] = latest;
  };

  const idleBytes = residentBytes(server);
  const sockets = [];
  while (sockets.length < subscribers) {
    const count = Math.min(CONNECTING_AT_ONCE, subscribers - sockets.length);
    const subscribed = untilSeenBy(count);
    for (let i = 0; i < count; i++) {
      const onread = { buffer: shared, callback: reader(sockets.length) };
      const socket = connect({ host: '127.0.0.1', port, onread });
      socket.write(request);
      sockets.push(socket);
    }
    await subscribed;
  }

  let sent = 0;
  const change = () => (sent++, increment());
  const delays = [];
  const others = (async () => {
    while (busy && delays.length < CHANGES) await change();
  })();
  while (delays.length < CHANGES) {
    await sleep(100);
    wanted = sent + 1;
    const start = performance.now();
    await Promise.all([untilSeenBy(subscribers), change()]);
    delays.push(performance.now() - start);
  }
  await others;
  const bytesEach = (residentBytes(server) - idleBytes) / subscribers;
  await server.stop();
  await Promise.all(sockets.map((socket) => socket.closed || once(socket.destroy(), 'close')));
  return { medianMs: median(delays), worstMs: Math.max(...delays), bytesEach };
}

async function measureTally(subscribers, busy) {
  const server = await startTally({ redis: false });
  await server.call('PATCH', '/v1/boards/b', { public: ['read'], public_rate: 1_000_000 });
  const target = {
    server,
    port: new URL(server.url).port,
    request: 'GET /v1/events?counter=b/hot HTTP/1.1\r\nHost: tally\r\n\r\n',
    ready: '"count":0}',
    increment: () => server.call('POST', '/v1/boards/b/increment', { key: 'hot' }),
  };
  return measure(target, subscribers, busy);
}

async function measurePeer(subscribers, busy) {
  const server = await startPeer({ args: ['--maxclients', String(subscribers + 10)] });
  const script = `return redis.call('PUBLISH', 'hot', '{"count":' .. redis.call('INCR', 'hot') .. '}')`;
  return withClient(server, (client) => {
    const target = {
      server,
      port: server.redisPort,
      request: `AUTH ${server.token}\r\nSUBSCRIBE hot\r\n`,
      ready: 'subscribe',
      increment: () => client.eval(script, 0),
    };
    return measure(target, subscribers, busy);
  });
}

await moveToLoadCore();
const row = table('Streams on one key', ['Measure', 'Tally', peer.name, 'Ratio', 'Target']);
for (const [subscribers, target, busy] of [
  [1, '100 ms', false],
  [10_000, '250 ms', false],
  [10_000, '250 ms', true],
]) {
  const [ours, theirs] = [
    await measureTally(subscribers, busy),
    await measurePeer(subscribers, busy),
  ];
  const line = (title, field, unit, goal) =>
    row(
      title,
      unit(ours[field]),
      unit(theirs[field]),
      format.ratio(ours[field] / theirs[field]),
      goal,
    );
  const who = subscribers === 1 ? 'one stream has' : `all of ${format.count(subscribers)} have`;
  line(`Until ${who} a change${busy ? ' amid others' : ''}, median`, 'medianMs', format.ms, '');
  line(`The same, worst of ${CHANGES}`, 'worstMs', format.ms, target);
  if (busy) line('Memory for each stream', 'bytesEach', format.bytes, '10 KB');
}
