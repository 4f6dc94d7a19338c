// Starts Tally and its peer alike: on the server's core, durable, and asking for the same token.
// Both give {name, redisPort, token, store, child, kill(signal), stop(signal), restart()}.
import { execFileSync, spawn } from 'node:child_process';
import { once } from 'node:events';
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';
import { createInterface } from 'node:readline';
import { Redis } from 'ioredis';
import {
  adminToken,
  atExit,
  startServer,
  temporaryDirectory,
} from '../../tests/support/server.mjs';
import { freePort, onServerCore } from './processes.mjs';

// Valkey, from VALKEY_BIN or PATH, or else Redis, which is what Debian 12 packages.
function findPeer() {
  const directories = [process.env.VALKEY_BIN, ...process.env.PATH.split(delimiter)];
  for (const family of ['Valkey', 'Redis']) {
    const program = (directory, role) => join(directory, `${family.toLowerCase()}-${role}`);
    const directory = directories.find((each) => each && existsSync(program(each, 'server')));
    if (!directory) continue;
    const server = program(directory, 'server');
    const version = execFileSync(server, ['--version'], { encoding: 'utf8' }).match(/v=(\S+)/)[1];
    return { name: `${family} ${version}`, server, benchmark: program(directory, 'benchmark') };
  }
  throw new Error('found neither valkey-server nor redis-server; set VALKEY_BIN to its directory');
}

// `name` is for tables, such as "Valkey 9.1.0".
export const peer = findPeer();

// Resolves once the peer has loaded its data. `args` are further settings.
export async function startPeer({ store = temporaryDirectory(), args = [] } = {}) {
  const redisPort = await freePort();
  const [program, ...words] = [
    ...[...onServerCore, peer.server, '--bind', '127.0.0.1', '--port', String(redisPort)],
    ...['--dir', store, '--save', '', '--appendonly', 'yes', '--appendfsync', 'always'],
    ...['--requirepass', adminToken, ...args],
  ];
  // In a group of its own, so that a signal also reaches the child that rewrites its log.
  const child = spawn(program, words, { stdio: ['ignore', 'pipe', 'inherit'], detached: true });
  const exited = once(child, 'close');
  const kill = (signal) => {
    if (child.exitCode === null && child.signalCode === null) process.kill(-child.pid, signal);
  };
  atExit(() => kill('SIGKILL'));

  let log = '';
  await new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      log += `${line}\n`;
      if (line.includes('Ready to accept connections')) resolve();
    });
    exited.then(([code]) => reject(new Error(`${peer.name} exited with ${code}: ${log}`)), reject);
  });
  const stop = async (signal = 'SIGKILL') => {
    kill(signal);
    return (await exited)[0];
  };
  const restart = () => startPeer({ store, args });
  return { name: peer.name, redisPort, token: adminToken, store, child, kill, stop, restart };
}

// Takes startServer's options, and gives all that it gives. `redis: false` leaves that port off.
export async function startTally({ redis = true, args = [], ...options } = {}) {
  const server = await startServer({
    prefix: onServerCore,
    args: [...(redis ? ['--redis-listen', '127.0.0.1:0'] : []), ...args],
    ...options,
  });
  const restart = () => startTally({ redis, args, ...options, store: server.store });
  const kill = (signal) => server.child.kill(signal);
  return Object.assign(server, { name: 'Tally', kill, restart });
}

// Gives what `use` gives for a connected ioredis client.
export async function withClient(server, use) {
  const client = new Redis({
    host: '127.0.0.1',
    port: server.redisPort,
    password: server.token,
    lazyConnect: true,
    retryStrategy: null,
  });
  try {
    await client.connect();
    return await use(client);
  } finally {
    client.disconnect();
  }
}
