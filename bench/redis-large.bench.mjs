// What ten million counters cost: memory, disk, and the time to come back after a crash.
import assert from 'node:assert/strict';
import { cells, discard, fill, sizeOf, watched } from './support/pair.mjs';
import { diskBytes, moveToLoadCore, residentBytes } from './support/processes.mjs';
import { format, interleaved, quick, table, wanted } from './support/report.mjs';
import { peer, startPeer, startTally, withClient } from './support/servers.mjs';

const keys = quick ? 1_000_000 : 10_000_000;
const title = `${format.count(keys)} counters with 19-byte keys: memory and restart`;

// Leaves the server killed, straight after its last write.
async function load(start) {
  const server = await start();
  const bystander = ['INCR', 'bystander'];
  const { rate, secondMaxMs } = await watched(server, bystander, fill(server, { keys }));
  const resident = residentBytes(server) / keys;
  await server.stop('SIGKILL');
  return { server, rate, secondMaxMs, resident, disk: diskBytes(server.store) / keys };
}

// Until it answers a ranking read.
async function restart(killed) {
  const start = performance.now();
  const server = await killed.restart();
  await withClient(server, (client) => client.zrevrange('b', 0, 9));
  const seconds = (performance.now() - start) / 1000;
  assert.equal(await sizeOf(server, 'b'), keys);
  const resident = residentBytes(server) / keys;
  await server.stop('SIGKILL');
  return { seconds, resident };
}

if (wanted(title)) {
  await moveToLoadCore();
  const loaded = [await load(startTally), await load(startPeer)];
  const row = table(title, ['Figure', 'Tally', peer.name, 'Ratio', 'Target']);
  row('Creating them', ...cells(loaded, 'rate', format.rate), '');
  row('Worst stall meanwhile', ...cells(loaded, 'secondMaxMs', format.ms), '50 ms');
  row('Resident memory for each', ...cells(loaded, 'resident', format.bytes), 'at most 0.7x');
  row('Disk for each', ...cells(loaded, 'disk', format.bytes), '');
  const restarted = await interleaved(loaded.map(({ server }) => restart.bind(null, server)));
  row('Restart after `kill -9`', ...cells(restarted, 'seconds', format.seconds), 'at most 0.5x');
  row('Resident memory for each afterwards', ...cells(restarted, 'resident', format.bytes), '');
  for (const { server } of loaded) await discard(server);
}
