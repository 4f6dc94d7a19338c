// Starts Debian's PostgreSQL and PgBouncer on free loopback ports, as root or as a user.
import { execFile, execFileSync, spawn } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { chownSync, existsSync, readFileSync, readdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { promisify } from 'node:util';
import { atExit, temporaryDirectory } from './server.mjs';

const INSTALLED = '/usr/lib/postgresql';
const newest = existsSync(INSTALLED) && Math.max(...readdirSync(INSTALLED).map(Number));

export const postgresProgram = (name) => join(INSTALLED, String(newest), 'bin', name);
export const skip = !existsSync(postgresProgram('initdb')) && 'PostgreSQL is not installed';

// Neither program agrees to run as root.
const idOfPostgres = (flag) => Number(execFileSync('id', [flag, 'postgres']));
const owner =
  !skip && process.getuid() === 0 ? { uid: idOfPostgres('-u'), gid: idOfPostgres('-g') } : {};
// No variable of the developer's may point these programs at another database.
const asOwner = { ...owner, cwd: '/', env: { PATH: process.env.PATH } };

const runProgram = async (name, words) =>
  (await promisify(execFile)(postgresProgram(name), words, asOwner)).stdout.trim();

// Gives what psql prints: a line for each row, with | between the columns.
export const sql = (url, text) =>
  runProgram('psql', ['-XAtq', '-v', 'ON_ERROR_STOP=1', '-d', url, '-c', text]);

// The same URL with some parts replaced, such as {port} or {username, password}.
export const withParts = (url, parts) => Object.assign(new URL(url), parts).href;

function ownedDirectory() {
  const directory = temporaryDirectory();
  if (owner.uid) chownSync(directory, owner.uid, owner.gid);
  return directory;
}

async function unusedPort() {
  const listener = createServer().listen(0, '127.0.0.1');
  await once(listener, 'listening');
  const { port } = listener.address();
  await once(listener.close(), 'close');
  return port;
}

// Gives {child, stop(signal)} once the program has logged that it is `ready`.
async function startDaemon(program, words, ready) {
  const child = spawn(program, words, { ...asOwner, stdio: ['ignore', 'ignore', 'pipe'] });
  atExit(() => child.kill('SIGQUIT'));
  const exited = once(child, 'close');
  let log = '';
  await new Promise((resolve, reject) => {
    createInterface(child.stderr).on('line', (line) => {
      log = `${log.slice(-4000)}${line}\n`;
      if (ready.test(line)) resolve();
    });
    exited.then(([code]) => reject(new Error(`${program} exited with ${code}: ${log}`)), reject);
  });
  const stop = async (signal) => {
    child.kill(signal);
    await exited;
  };
  return { child, stop };
}

// Another process may take a port between our finding it free and the daemon's binding it.
async function onFreePort(start) {
  for (let tries = 1; ; tries++) {
    try {
      return await start(await unusedPort());
    } catch (error) {
      if (tries === 3 || !/already in use/.test(error.message)) throw error;
    }
  }
}

// No test cuts the machine's power, so none needs the disk to be synced.
const TEST_SETTINGS = { fsync: 'off', shared_buffers: '32MB' };

// `settings` are PostgreSQL's. With `standbyOf`, it follows that cluster under the name "standby".
export async function startPostgres({ settings = TEST_SETTINGS, standbyOf } = {}) {
  const home = ownedDirectory();
  const data = join(home, 'data');
  const password = standbyOf?.password ?? randomBytes(12).toString('hex');
  if (standbyOf) {
    const source = withParts(standbyOf.url, { search: 'application_name=standby' });
    await runProgram('pg_basebackup', ['-D', data, '-d', source, '-R', '-N', '-c', 'fast']);
  } else {
    writeFileSync(join(home, 'password'), password);
    await runProgram('initdb', [
      ...['-D', data, '-U', 'postgres', '-A', 'scram-sha-256', '--pwfile', join(home, 'password')],
      ...['-E', 'UTF8', '--locale', 'C.UTF-8', '--no-sync'],
    ]);
  }

  let daemon;
  let databases = 0;
  const start = async (port) => {
    const all = { ...settings, port, listen_addresses: '127.0.0.1', unix_socket_directories: '' };
    const flags = Object.entries(all).flatMap(([name, value]) => ['-c', `${name}=${value}`]);
    const ready = /ready to accept (read.only )?connections/;
    daemon = await startDaemon(postgresProgram('postgres'), ['-D', data, ...flags], ready);
    return port;
  };
  const port = await onFreePort(start);
  const url = `postgres://postgres:${password}@127.0.0.1:${port}/postgres`;
  return {
    url,
    port,
    password,
    data,
    // The URL of a new, empty database.
    async createDatabase(options = '') {
      const name = `test_${++databases}`;
      await sql(url, `CREATE DATABASE ${name} ${options}`);
      return withParts(url, { pathname: name });
    },
    stop: () => daemon.stop('SIGINT'),
    // Loses whatever it had not yet written, and needs recovery.
    crash: () => daemon.stop('SIGQUIT'),
    start: () => start(port),
    // Signals all its processes: SIGSTOP makes it hang rather than refuse.
    signal(name) {
      const { pid } = daemon.child;
      // While it is stopped, its children neither come nor go.
      process.kill(pid, 'SIGSTOP');
      const children = readFileSync(`/proc/${pid}/task/${pid}/children`, 'utf8');
      for (const each of `${children} ${pid}`.match(/\d+/g)) process.kill(Number(each), name);
    },
  };
}

// In transaction mode, with fewer backends than clients. Gives {port, stop}.
export function startPgBouncer(cluster) {
  const home = ownedDirectory();
  writeFileSync(join(home, 'users'), `"postgres" "${cluster.password}"\n`);
  return onFreePort(async (port) => {
    const lines = [
      ...['[databases]', `* = host=127.0.0.1 port=${cluster.port}`],
      ...['[pgbouncer]', 'listen_addr = 127.0.0.1', `listen_port = ${port}`, 'unix_socket_dir ='],
      ...['auth_type = scram-sha-256', `auth_file = ${join(home, 'users')}`],
      ...['pool_mode = transaction', 'default_pool_size = 6', 'server_round_robin = 1'],
    ];
    const file = join(home, 'pgbouncer.ini');
    writeFileSync(file, `${lines.join('\n')}\n`);
    const { stop } = await startDaemon('/usr/sbin/pgbouncer', [file], /process up/);
    return { port, stop: () => stop('SIGKILL') };
  });
}

export const backends = [
  {
    name: 'postgres',
    skip,
    async start() {
      // Tests may leave many servers running, each with a few connections.
      const cluster = await startPostgres({ settings: { ...TEST_SETTINGS, max_connections: 400 } });
      const fresh = async () => ({ store: await cluster.createDatabase() });
      return { fresh, stop: cluster.crash };
    },
  },
];
