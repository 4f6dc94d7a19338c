// Runs servers under load while something goes wrong, then checks every read and the final sums.
import assert from 'node:assert/strict';
import { createHash, randomInt } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually, startServer } from '../support/server.mjs';
import { AT_ONCE, finalBounds, violations } from './checker.mjs';
import { BOARDS, Clients, KEYS, counterName } from './clients.mjs';

const WRITERS = 12;
const READERS = 2;
const PATIENCE_MS = 60_000;

// The seed fixes the choices, though not the timing.
function seededRandom(seed) {
  let draws = 0;
  return (bound) => createHash('md5').update(`${seed} ${draws++}`).digest().readUInt32BE() % bound;
}

// Keeps the clients busy until `faults` has finished.
async function runLoad(clients, servers, random, faults) {
  const anyServer = () => servers[random(servers.length)];
  const write = async () => {
    const invented = clients.invent();
    // Some go through every server at once, as the clicks of an impatient user might.
    const targets = invented.resendable && random(8) === 0 ? servers : [anyServer()];
    const [outcome] = await Promise.all(targets.map((server) => clients.send(server, invented)));
    // Some are resent while the first attempt may still be on its way; the rest, at the end.
    if (outcome === 'unknown' && invented.resendable && random(2) === 0) {
      await clients.send(anyServer(), invented);
    }
    if (outcome === 'unknown' || outcome === 'refused') await sleep(20);
  };
  const read = async () => {
    const board = Object.keys(BOARDS)[random(Object.keys(BOARDS).length)];
    const method = random(2) === 0 ? 'readCounts' : 'readTop';
    if (!(await clients[method](anyServer(), board))) await sleep(20);
  };

  let running = true;
  const loops = [...Array(WRITERS).fill(write), ...Array(READERS).fill(read)].map(async (step) => {
    while (running) await step();
  });
  await Promise.race([faults(), ...loops]).finally(() => (running = false));
  await Promise.all(loops);
}

async function resendUnknown(clients, servers) {
  const open = clients.writes.filter(({ resendable, attempts }) => {
    const outcomes = attempts.map(({ outcome }) => outcome);
    return resendable && outcomes.includes('unknown') && !/applied|repeated/.test(outcomes);
  });
  const resend = async (_, worker) => {
    for (let write; (write = open.pop()); ) {
      const send = () => clients.send(servers[worker % servers.length], write);
      await eventually(async () => assert.match(await send(), /applied|repeated/), PATIENCE_MS);
    }
  };
  await Promise.all(Array.from({ length: WRITERS }, resend));
}

async function checkFinalSums(clients, server, bounds) {
  for (const board of Object.keys(BOARDS)) {
    const { [counterName(board)]: total, ...counts } = await clients.readCounts(server, board);
    for (const key of KEYS) {
      const [least, most] = bounds(counterName(board, key));
      const count = counts[counterName(board, key)];
      assert.ok(least <= count && count <= most, `${board} ${key}: ${count} in ${least}..${most}`);
      if (board !== 'plain') assert.equal(least, most);
    }
    assert.deepEqual(await clients.readTop(server, board), counts);
    assert.equal(
      total,
      Object.values(counts).reduce((a, b) => a + b),
    );
  }
}

// `options` holds startServer's options for each server. `faults` is given:
// - `progress()`, which resolves once more writes have succeeded;
// - `kill()`, which kills a random server and starts another in its place;
// - `random(n)`, a whole number below n.
// Gives the number of attempts that had each outcome.
export async function checkHistory(t, { options, faults, delays = AT_ONCE }) {
  const seed = process.env.TALLY_SEED ?? randomInt(2 ** 31);
  t.diagnostic(`TALLY_SEED=${seed}`);
  const random = seededRandom(seed);
  const servers = await Promise.all(options.map((each) => startServer(each)));
  const clients = new Clients(random);
  t.after(() => {
    clients.close();
    return Promise.all(servers.map((server) => server.stop('SIGKILL')));
  });
  for (const [board, settings] of Object.entries(BOARDS)) {
    await servers[0].call('PATCH', `/v1/boards/${board}`, settings);
  }
  for (const server of servers) {
    for (const board of Object.keys(BOARDS)) {
      await eventually(() => server.call('GET', `/v1/boards/${board}`));
    }
  }

  const progress = () => {
    const goal = clients.successes + 2 * WRITERS + random(8 * WRITERS);
    return eventually(() => assert.ok(clients.successes >= goal, 'writes stopped'), PATIENCE_MS);
  };
  const kill = async () => {
    const index = random(servers.length);
    assert.equal(await servers[index].stop('SIGKILL'), null, servers[index].log);
    servers[index] = await startServer({ ...options[index], store: servers[index].store });
  };
  await runLoad(clients, servers, random, async () => {
    await progress();
    await faults({ progress, kill, random });
    await progress();
  });
  await resendUnknown(clients, servers);

  const verify = () => assert.deepEqual([...violations(clients, delays)].slice(0, 5), []);
  verify();
  const bounds = finalBounds(clients.writes);
  for (const server of servers) {
    await eventually(() => checkFinalSums(clients, server, bounds), delays.ranking + 10_000);
  }
  verify();

  const outcomes = { applied: 0, repeated: 0, refused: 0, unknown: 0 };
  for (const { outcome } of clients.writes.flatMap(({ attempts }) => attempts)) outcomes[outcome]++;
  t.diagnostic(`${clients.reads.length} values read; attempts: ${JSON.stringify(outcomes)}`);
  return outcomes;
}
