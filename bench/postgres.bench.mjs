// Tally on PostgreSQL beside pgbench on the same database, and then with very many counters. The
// database has its default settings, and shares the cores with the server and the load.
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { postgresProgram, sql, startPostgres } from '../tests/support/postgres.mjs';
import { root, temporaryDirectory } from '../tests/support/server.mjs';
import { redisLoad, wrk } from './support/loads.mjs';
import { residentBytes, run } from './support/processes.mjs';
import { format, interleaved, median, quick, table, wanted } from './support/report.mjs';
import { startTally } from './support/servers.mjs';

const KEYS = 100_000;
const SLOTS = 100;
const SECONDS = quick ? 2 : 5;
const MANY = quick ? 1_000_000 : 10_000_000;

const cluster = await startPostgres({ settings: {} });
const version = (await sql(cluster.url, 'SHOW server_version')).split(' ')[0];
const startOn = (store) => startTally({ store, prefix: [] });
// The same text as the load generators' keys.
const keyOf = (number) => `'post:' || lpad((${number})::text, 12, '0')`;

// Puts counters straight into the tables, which is much quicker than counting them up.
async function fill(server, board, size, count) {
  await server.call('POST', `/v1/boards/${board}/increment`, { key: 'first', by: 0 });
  await sql(
    server.store,
    `INSERT INTO tally.counters SELECT id, ${count}, ${keyOf('n')}
     FROM tally.sets, generate_series(0, ${size - 1}) n WHERE board = '${board}';
     UPDATE tally.sets s SET (total, size) =
       (SELECT sum(count), count(*) FROM tally.counters WHERE set_id = s.id)`,
  );
  await sql(server.store, 'VACUUM ANALYZE');
}

async function pgbench(url, script) {
  const file = join(temporaryDirectory(), 'script.sql');
  writeFileSync(file, `${script};\n`);
  const flags = ['-n', '-M', 'prepared', '-c', '50', '-j', '2', '-T', String(SECONDS), '-f', file];
  const report = await run([postgresProgram('pgbench'), ...flags, url]);
  return Number(report.match(/tps = ([\d.]+)/)[1]);
}

const increments = (server, board, draw, keys) =>
  wrk(`${server.url}/v1/boards/${board}/increment`, {
    seconds: SECONDS,
    headers: { Authorization: `Bearer ${server.token}` },
    script: join(root, 'bench/postgres-increments.lua'),
    scriptArgs: [draw, keys],
  });

const zipf = (exponent, draw, expression) => ({
  title: `Zipf (exponent ${exponent}) over ${format.count(KEYS)} keys`,
  draw,
  keys: KEYS,
  pattern: 'a row a counter, ranked',
  script: `\\set k ${expression} * 2654435761 % ${KEYS}
           UPDATE plain SET count = count + 1 WHERE key = ${keyOf(':k::integer')}`,
});

const LOADS = [
  {
    title: 'One hot key',
    draw: 'zipf',
    keys: 1,
    pattern: `${SLOTS} slots a counter, unranked`,
    script: `\\set slot random(1, ${SLOTS})
             UPDATE slots SET count = count + 1 WHERE key = 'hot' AND slot = :slot`,
  },
  zipf('1.1', 'steep', `random_zipfian(1, ${KEYS}, 1.1)`),
  // pgbench has no exponent 1, so this is the other two generators' own formula.
  zipf('1', 'zipf', `int(pow(${KEYS + 1}, random(0, 999999) / 1e6) - 0.5)`),
];

async function measureIncrements() {
  const url = await cluster.createDatabase();
  await sql(
    url,
    `CREATE TABLE slots (key text, slot integer, count bigint NOT NULL, PRIMARY KEY (key, slot));
     INSERT INTO slots SELECT 'hot', generate_series(1, ${SLOTS}), 0;
     CREATE TABLE plain (key text COLLATE "C" PRIMARY KEY, count bigint NOT NULL);
     INSERT INTO plain SELECT ${keyOf('n')}, 0 FROM generate_series(0, ${KEYS - 1}) n;
     CREATE INDEX ON plain (count, key)`,
  );
  const server = await startOn(url);
  await fill(server, 'likes', KEYS, 0);

  const columns = ['Load', 'Interface', 'Tally', 'p99', 'pgbench pattern', 'pgbench', 'Ratio'];
  const row = table(`Increments on PostgreSQL ${version}`, columns);
  for (const { title, draw, keys, pattern, script } of LOADS.filter(({ title }) => wanted(title))) {
    const command = ['ZINCRBY', 'likes', 1, `post:{${draw}:${keys}}`];
    const [peer, http, redis] = await interleaved([
      () => pgbench(url, script),
      () => increments(server, 'likes', draw, keys),
      () => redisLoad(server, command, { seconds: SECONDS, connections: 50, pipeline: 64 }),
    ]);
    for (const [name, { rate, p99Ms }] of [
      ['HTTP, 256 connections', http],
      ['Redis protocol, 50 × 64', redis],
    ]) {
      const ours = [format.rate(rate), format.ms(p99Ms)];
      row(title, name, ...ours, pattern, format.rate(peer), format.ratio(rate / peer));
    }
  }
  await server.stop();
}

async function medianMs(rounds, work) {
  const times = [];
  while (times.length < rounds) {
    const start = performance.now();
    await work();
    times.push(performance.now() - start);
  }
  return format.ms(median(times));
}

async function measureManyCounters() {
  const url = await cluster.createDatabase();
  const filler = await startOn(url);
  // Counter n has n counters ahead of it.
  await fill(filler, 'many', MANY, `${MANY} - n`);
  await filler.stop();

  const row = table(`${format.count(MANY)} counters on PostgreSQL ${version}`, ['What', 'Tally']);
  let server;
  row('Start-up', await medianMs(1, async () => (server = await startOn(url))));
  const get = (path) => () => server.call('GET', `/v1/boards/many/${path}`);
  const key = (n) => `key=post:${String(n).padStart(12, '0')}`;
  row('One count', await medianMs(101, get(`counts?${key(MANY / 2)}`)));
  row('Top 100', await medianMs(101, get('top?limit=100')));
  for (let depth = 1000; depth <= MANY; depth *= 10) {
    const rank = get(`rank?${key(depth - 1)}`);
    row(`A rank ${format.count(depth)} places down`, await medianMs(3, rank));
  }
  row("The server's memory", format.bytes(residentBytes(server)));
  row('The database', format.bytes(await sql(url, 'SELECT pg_database_size(current_database())')));
  const { rate } = await increments(server, 'many', 'steep', KEYS);
  row('Zipf (exponent 1.1) increments over HTTP', format.rate(rate));
  row('Top 100 just after them, the first time', await medianMs(1, get('top?limit=100')));
  row('Top 100 just after them, from then on', await medianMs(101, get('top?limit=100')));
  await server.stop();
}

if (LOADS.some(({ title }) => wanted(title))) await measureIncrements();
if (wanted('Many counters')) await measureManyCounters();
await cluster.crash();
