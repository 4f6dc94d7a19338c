// Tally and its peer side by side, of which only one runs at a time. They share a core, so the
// checkpoints of one would otherwise slow the other.
import assert from 'node:assert/strict';
import { rmSync } from 'node:fs';
import { redisLoad } from './loads.mjs';
import { format, interleaved, quick } from './report.mjs';
import { startPeer, startTally, withClient } from './servers.mjs';

export const KEYS = quick ? 200_000 : 1_000_000;
export const SECONDS = quick ? 1 : 2;

// Gives what `use` gives for {each, compare} on two new servers. Both call a function with each
// server in turn, and give [Tally's, the peer's]: `each` once, and `compare` the medians of three.
export async function withPair(use) {
  const servers = [await startTally(), await startPeer()];
  for (const server of servers) server.kill('SIGSTOP');
  const alone = async (server, work) => {
    server.kill('SIGCONT');
    const result = await work(server);
    server.kill('SIGSTOP');
    return result;
  };
  try {
    return await use({
      each: async (work) => [await alone(servers[0], work), await alone(servers[1], work)],
      compare: (work) => interleaved(servers.map((server) => () => alone(server, work))),
    });
  } finally {
    for (const server of servers) await discard(server);
  }
}

export async function discard(server) {
  await server.stop('SIGKILL');
  rmSync(server.store, { recursive: true, maxRetries: 5 });
}

export const sizeOf = (server, board) => withClient(server, (client) => client.zcard(board));

// Gives the board "b" so many counters. With the default prefix, their keys have 19 bytes.
export async function fill(server, { keys = KEYS, by = '{number:100}', prefix = 'member:' } = {}) {
  const command = ['ZINCRBY', 'b', by, `${prefix}{each:${keys}}`];
  const load = await redisLoad(server, command, { requests: keys });
  assert.equal(await sizeOf(server, 'b'), keys);
  return load;
}

// Gives the figures of the promise `load`, and those of a second client that meanwhile sends
// `command` a hundred times a second.
export async function watched(server, command, load) {
  const flags = { connections: 1, pipeline: 1, interval_ms: 10, until: load };
  const [first, second] = await Promise.all([load, redisLoad(server, command, flags)]);
  return { ...first, secondP99Ms: second.p99Ms, secondMaxMs: second.maxMs };
}

// The cells for Tally, the peer and their ratio.
export const cells = ([ours, theirs], field, show) => [
  show(ours[field]),
  show(theirs[field]),
  format.ratio(ours[field] / theirs[field]),
];
