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

// Both servers send each count as `"count":N}`.
async function measure({ server, port, request, ready, increment }, subscribers) {
  const shared = Buffer.alloc(1 << 16);
  let expected = ready;
  let waiting;
  let allSeen;
  const untilSeenBy = (count) => new Promise((resolve) => ([waiting, allSeen] = [count, resolve]));
  const callback = (size) => {
    if (shared.latin1Slice(0, size).includes(expected) && --waiting === 0) allSeen();
  };

  const idleBytes = residentBytes(server);
  const sockets = [];
  while (sockets.length < subscribers) {
    const count = Math.min(CONNECTING_AT_ONCE, subscribers - sockets.length);
    const subscribed = untilSeenBy(count);
    for (let i = 0; i < count; i++) {
      const socket = connect({ host: '127.0.0.1', port, onread: { buffer: shared, callback } });
      socket.write(request);
      sockets.push(socket);
    }
    await subscribed;
  }

  const delays = [];
  for (let count = 1; count <= CHANGES; count++) {
    await sleep(100);
    expected = `"count":${count}}`;
    const start = performance.now();
    await Promise.all([untilSeenBy(subscribers), increment()]);
    delays.push(performance.now() - start);
  }
  const bytesEach = (residentBytes(server) - idleBytes) / subscribers;
  await server.stop();
  await Promise.all(sockets.map((socket) => socket.closed || once(socket.destroy(), 'close')));
  return { medianMs: median(delays), worstMs: Math.max(...delays), bytesEach };
}

async function measureTally(subscribers) {
  const server = await startTally({ redis: false });
  await server.call('PATCH', '/v1/boards/b', { public: ['read'], public_rate: 1_000_000 });
  const target = {
    server,
    port: new URL(server.url).port,
    request: 'GET /v1/events?counter=b/hot HTTP/1.1\r\nHost: tally\r\n\r\n',
    ready: '"count":0}',
    increment: () => server.call('POST', '/v1/boards/b/increment', { key: 'hot' }),
  };
  return measure(target, subscribers);
}

async function measurePeer(subscribers) {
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
    return measure(target, subscribers);
  });
}

await moveToLoadCore();
const row = table('Streams on one key', ['Measure', 'Tally', peer.name, 'Ratio', 'Target']);
for (const [subscribers, target] of [
  [1, '100 ms'],
  [10_000, '250 ms'],
]) {
  const [ours, theirs] = [await measureTally(subscribers), await measurePeer(subscribers)];
  const line = (title, field, unit, goal) =>
    row(title, unit(ours[field]), unit(theirs[field]), format.ratio(ours[field] / theirs[field]), goal);
  const who = subscribers === 1 ? 'one stream has' : `all of ${format.count(subscribers)} have`;
  line(`Until ${who} a change, median`, 'medianMs', format.ms, '');
  line(`The same, worst of ${CHANGES}`, 'worstMs', format.ms, target);
  if (subscribers > 1) line('Memory for each stream', 'bytesEach', format.bytes, '10 KB');
}
