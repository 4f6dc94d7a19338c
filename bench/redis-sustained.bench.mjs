// One load for five minutes, so that checkpoints and compaction are in the figure. The peer gets
// the same load for one minute, in which it rewrites its log several times.
import assert from 'node:assert/strict';
import { redisLoad } from './support/loads.mjs';
import { KEYS, discard, fill, watched } from './support/pair.mjs';
import { diskBytes, moveToLoadCore, residentBytes } from './support/processes.mjs';
import { format, quick, table, wanted } from './support/report.mjs';
import { startPeer, startTally } from './support/servers.mjs';

const PERIODS = 5;
const seconds = quick ? 2 : 60;
const member = `member:{uniform:${KEYS}}`;
const title = `Sustained \`ZINCRBY\`, uniform over ${format.count(KEYS)} keys`;
const row = table(title, ['Server', 'Seconds', 'Rate', 'Worst stall', 'Most disk', 'Memory']);

// Gives how many increments were answered.
async function sustain(server, periods) {
  let requests = 0;
  for (let period = 0; period < periods; period++) {
    let disk = 0;
    const sampler = setInterval(() => (disk = Math.max(disk, diskBytes(server.store))), 250);
    const load = redisLoad(server, ['ZINCRBY', 'b', 1, member], { seconds });
    const figures = await watched(server, ['ZSCORE', 'b', member, ';', 'INCR', 'bystander'], load);
    clearInterval(sampler);
    requests += figures.requests;
    row(
      server.name,
      `${period * seconds} to ${(period + 1) * seconds}`,
      format.rate(figures.rate),
      format.ms(figures.secondMaxMs),
      format.bytes(disk),
      format.bytes(residentBytes(server)),
    );
  }
  return requests;
}

if (wanted(title)) {
  await moveToLoadCore();
  const tally = await startTally();
  await fill(tally, { by: 1 });
  const requests = await sustain(tally, PERIODS);
  await tally.stop('SIGKILL');
  const recovered = await tally.restart();
  assert.equal((await recovered.call('GET', '/v1/boards/b')).total, KEYS + requests);
  await discard(recovered);

  const other = await startPeer();
  await fill(other, { by: 1 });
  await sustain(other, 1);
  await discard(other);
  console.log(`\nAfter \`kill -9\`, Tally's total held all ${format.count(requests)} increments.`);
}
