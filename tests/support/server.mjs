// Starts the real binary for a test or benchmark, and talks to it over loopback.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { setTimeout as sleep } from 'node:timers/promises';
import { fileURLToPath } from 'node:url';

export const root = fileURLToPath(new URL('../..', import.meta.url));
export const binary = process.env.TALLY_TEST_BINARY ?? join(root, 'build/tally');
export const adminToken = 'an-admin-token-for-tests';
// Tests then go on for much longer.
export const soak = process.env.TALLY_SOAK === '1';

// A `prefix` under which a server cannot allocate over 1 GiB, threads' stacks included. A sanitizer
// needs far more for itself.
export const memoryCap = process.env.TALLY_SANITIZED ? [] : ['prlimit', `--data=${2 ** 30}`];

const cleanups = [];
process.on('exit', () => cleanups.reverse().forEach((cleanup) => cleanup()));
process.on('SIGTERM', () => process.exit(1));
process.on('SIGINT', () => process.exit(1));

// Runs when this process exits, however the test ended. The last added runs first.
export const atExit = (cleanup) => cleanups.push(cleanup);

export function temporaryDirectory() {
  const directory = mkdtempSync(join(tmpdir(), 'tally-test-'));
  atExit(() => rmSync(directory, { recursive: true, force: true, maxRetries: 5 }));
  return directory;
}

// This process's variables less Tally's own, with Google's credential look-ups sent nowhere.
export const environment = (variables = {}) => ({
  ...Object.fromEntries(
    Object.entries(process.env).filter(([name]) => !/^(TALLY|GOOGLE)_/.test(name)),
  ),
  GCE_METADATA_HOST: '127.0.0.1:1',
  ...variables,
});

// Retries `check` until it stops throwing.
export async function eventually(check, timeoutMs = 10_000) {
  for (const deadline = Date.now() + timeoutMs; ; await sleep(25)) {
    try {
      return await check();
    } catch (error) {
      if (Date.now() > deadline) throw error;
    }
  }
}

// Options: `store` (default: a new directory), `args`, `env`, `token` (null: let it make one),
// `listen`, and `prefix`, a command to run it under, such as ['taskset', '-c', '0'].
export async function startServer(options = {}) {
  const { args = [], env = {}, token = adminToken, listen = '127.0.0.1:0', prefix = [] } = options;
  const store = options.store ?? join(temporaryDirectory(), 'data');
  const [program, ...words] = [...prefix, binary, 'serve', '--store', store, '--listen', listen];
  const child = spawn(program, [...words, ...args], {
    env: environment({ ...(token && { TALLY_TOKEN: token }), ...env }),
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  atExit(() => child.kill('SIGKILL'));
  const exited = once(child, 'close');
  const server = { child, store, token, log: '' };
  child.stderr.on('data', (text) => (server.log += text));

  await new Promise((resolve, reject) => {
    createInterface(child.stdout).on('line', (line) => {
      server.log += `${line}\n`;
      const redis = line.match(/redis:\/\/\S+:(\d+)/);
      if (redis) server.redisPort = Number(redis[1]);
      server.url ??= line.match(/listening on (http:\S+)/)?.[1];
      if (line.startsWith('Ready.')) resolve();
    });
    exited.then(([code]) => reject(new Error(`tally exited with ${code}: ${server.log}`)), reject);
  });

  // Gives {status, headers, text, json}. A body that is no string or buffer is sent as JSON.
  // `token: null` calls as the public.
  server.request = async (method, path, body, { token = server.token, headers = {} } = {}) => {
    const raw = body === undefined || typeof body === 'string' || body instanceof Uint8Array;
    const response = await fetch(server.url + path, {
      method,
      headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
      body: raw ? body : JSON.stringify(body),
    });
    const text = await response.text();
    const isJson = text && response.headers.get('content-type')?.includes('application/json');
    const json = isJson ? JSON.parse(text) : undefined;
    return { status: response.status, headers: response.headers, text, json };
  };
  // The JSON of a call that must succeed.
  server.call = async (method, path, ...rest) => {
    const reply = await server.request(method, path, ...rest);
    assert.equal(reply.status, 200, `${method} ${path}: ${reply.text}`);
    return reply.json;
  };
  // Gives the exit status, or null if the signal killed it.
  server.stop = async (signal = 'SIGTERM') => {
    child.kill(signal);
    return (await exited)[0];
  };
  // A new server on the same store and port, once this one has stopped.
  server.restart = () => startServer({ ...options, store, listen: new URL(server.url).host });
  return server;
}
