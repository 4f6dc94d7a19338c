// Runs programs on a core of their own, and measures what they use.
import { execFile } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, readdirSync, statSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { atExit } from '../../tests/support/server.mjs';

const statusField = (pid, name) =>
  readFileSync(`/proc/${pid}/status`, 'utf8').match(new RegExp(`^${name}:\\s*(\\S+)`, 'm'))[1];

// A container may have cores other than 0 and 1.
const cores = statusField('self', 'Cpus_allowed_list').match(/\d+/g);

// Words to put before a command.
export const onServerCore = ['taskset', '-c', cores[0]];
export const onLoadCore = ['taskset', '-c', cores.at(-1)];

// Gives the standard output of a command that must succeed. Once the promise `until` settles, the
// command is sent SIGINT.
export async function run([program, ...words], { until, ...options } = {}) {
  const running = promisify(execFile)(program, words, { maxBuffer: 1 << 28, ...options });
  atExit(() => running.child.kill('SIGKILL'));
  const interrupt = () => running.child.kill('SIGINT');
  until?.then(interrupt, interrupt);
  return (await running).stdout;
}

// Keeps this script, and whatever it starts without a core of its own, off the server's core.
export const moveToLoadCore = () => run(['taskset', '-acp', cores.at(-1), String(process.pid)]);

export const residentBytes = (server) => Number(statusField(server.child.pid, 'VmRSS')) * 1024;
export const peakResidentBytes = (server) => Number(statusField(server.child.pid, 'VmHWM')) * 1024;

// Files come and go under a running server.
export function diskBytes(directory) {
  let bytes = 0;
  for (const name of readdirSync(directory)) {
    const path = join(directory, name);
    const file = statSync(path, { throwIfNoEntry: false });
    if (file) bytes += file.isDirectory() ? diskBytes(path) : file.blocks * 512;
  }
  return bytes;
}

export async function freePort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return port;
}
