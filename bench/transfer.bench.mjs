// Import, export, backup and restore on the embedded store, while another client keeps counting.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { closeSync, openSync, statSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { binary, environment, startServer, temporaryDirectory } from '../tests/support/server.mjs';
import { format, percentile, quick, table, wanted } from './support/report.mjs';

// Addresses of uneven length in no order, with a few high counts and many low ones.
function writeCounts(path, rows) {
  const file = openSync(path, 'w');
  let text = 'url,views\n';
  let total = 0;
  for (let row = 0; row < rows; row++) {
    const scrambled = Math.imul(row, 0x9e3779b1) >>> 0;
    const count = Math.floor(1e6 / (1 + (scrambled % 99_991)));
    total += count;
    const slug = `${scrambled.toString(36)}-${'title'.repeat(row % 4)}`;
    text += `/posts/${2000 + (scrambled % 27)}/${slug},${count}\n`;
    if (text.length < 1e6 && row < rows - 1) continue;
    writeSync(file, text);
    text = '';
  }
  closeSync(file);
  return total;
}

// Gives the seconds that a command took, and the delay of each increment sent meanwhile.
async function timed(server, words, output = '/dev/null') {
  const file = openSync(output, 'w');
  const env = environment({ TALLY_URL: server.url, TALLY_TOKEN: server.token });
  const started = performance.now();
  const child = spawn(binary, words, { env, stdio: ['ignore', file, 'pipe'] });
  let [log, seconds] = ['', undefined];
  child.stderr.on('data', (text) => (log += text));
  const ended = once(child, 'close').then(() => (seconds = (performance.now() - started) / 1000));
  const delays = [];
  // A restore needs its server to stay empty.
  while (seconds === undefined && words[0] !== 'restore') {
    const sent = performance.now();
    await server.call('POST', '/v1/boards/views/increment', { key: '/live' });
    delays.push(performance.now() - sent);
    await sleep(5);
  }
  await ended;
  closeSync(file);
  assert.equal(child.exitCode, 0, log);
  return { seconds, delays };
}

async function importedTotal(server) {
  const { counts, total } = await server.call('GET', '/v1/boards/views/counts?key=/live');
  return total - counts[0].count;
}

const row = table('Import, export, backup and restore (embedded store)', [
  ...['Command', 'Rows', 'Time', 'Rows a second', 'Against the smallest'],
  ...['Increments meanwhile, p99', 'Slowest'],
]);
const smallest = new Map();

for (const rows of quick ? [1e6] : [1e6, 1e7]) {
  if (!wanted(format.count(rows))) continue;
  const directory = temporaryDirectory();
  const [input, output, backup] = ['in', 'out', 'backup'].map((name) => join(directory, name));
  const total = writeCounts(input, rows);
  const report = (title, { seconds, delays }) => {
    if (!smallest.has(title)) smallest.set(title, seconds);
    const delay = (fraction) => (delays.length ? format.ms(percentile(delays, fraction)) : '');
    const times = [format.seconds(seconds), format.rate(rows / seconds)];
    const ratio = format.ratio(seconds / smallest.get(title));
    row(title, format.count(rows), ...times, ratio, delay(0.99), delay(1));
  };

  const server = await startServer();
  await server.call('POST', '/v1/boards/views/increment', { key: '/live' });
  report('import', await timed(server, ['import', 'views', input]));
  assert.equal(await importedTotal(server), total);
  report('export', await timed(server, ['export', 'views'], output));
  assert.ok(statSync(output).size > statSync(input).size);
  report('import --add', await timed(server, ['import', 'views', input, '--add']));
  report('backup', await timed(server, ['backup', backup]));
  await server.stop();

  const target = await startServer();
  report('restore', await timed(target, ['restore', backup]));
  assert.equal(await importedTotal(target), 2 * total);
  await target.stop();
}
