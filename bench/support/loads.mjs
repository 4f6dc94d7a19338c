// The load generators, run on the load's core. Each gives {rate, p50Ms, p99Ms, maxMs}, where
// the rate is of requests a second, and fails if any request did.
import { join } from 'node:path';
import { root } from '../../tests/support/server.mjs';
import { onLoadCore, run } from './processes.mjs';
import { peer } from './servers.mjs';

// `command` is a list of words, in which __rand_int__ stands for 12 digits below `keys`. It is sent
// `requests` times or, without that, for about `seconds`.
export async function redisBenchmark(server, command, options = {}) {
  const { connections = 50, pipeline = 64, keys, seconds = 2 } = options;
  const send = async (requests) => {
    const flags = { p: server.redisPort, a: server.token, c: connections, P: pipeline };
    const words = Object.entries({ ...flags, n: Math.ceil(requests), ...(keys && { r: keys }) });
    const csv = await run([
      ...[...onLoadCore, peer.benchmark, '-h', '127.0.0.1', '--csv'],
      ...[...words.flatMap(([flag, value]) => [`-${flag}`, value]), ...command].map(String),
    ]);
    const figures = csv.trim().replaceAll('"', '').split(',').slice(-7).map(Number);
    const [rate, , , p50Ms, , p99Ms, maxMs] = figures;
    if (!(rate > 0)) throw new Error(`${peer.benchmark} printed no rate: ${csv}`);
    return { rate, p50Ms, p99Ms, maxMs };
  };
  if (options.requests) return send(options.requests);
  // Redis's client takes no duration, so a short trial finds the number that fills the time.
  const trial = await send(Math.max(500, 20 * connections * pipeline));
  return send(trial.rate * seconds);
}

// Our own generator, for what the stock one cannot do. bench/load/pattern.h has the placeholders in
// `command`, and bench/load/main.cc the flags. It also stops once the promise `until` settles.
export async function redisLoad(server, command, { until, ...flags }) {
  const all = Object.entries({ port: server.redisPort, token: server.token, ...flags });
  const words = [...all.map(([flag, value]) => `--${flag}=${value}`), '--', ...command.map(String)];
  return JSON.parse(
    await run([...onLoadCore, join(root, 'build/redis_load'), ...words], { until }),
  );
}

const MILLISECONDS = { us: 0.001, ms: 1, s: 1000, m: 60_000 };

// `script` is the path of a Lua script, which gets `scriptArgs`. `headers` is an object.
export async function wrk(url, options = {}) {
  const { connections = 256, seconds = 3, headers = {}, script, scriptArgs = [] } = options;
  const text = await run([
    ...[...onLoadCore, 'wrk', '-t1', `-c${connections}`, `-d${seconds}s`, '--latency'],
    ...Object.entries(headers).flatMap(([name, value]) => ['-H', `${name}: ${value}`]),
    ...(script ? ['-s', script] : []),
    ...[url, '--', ...scriptArgs.map(String)],
  ]);
  if (/Non-2xx|Socket errors/.test(text)) throw new Error(`requests failed:\n${text}`);
  const delay = (before) => {
    const [, number, unit] = text.match(new RegExp(`${before}\\s+([\\d.]+)(us|ms|s|m)\\b`));
    return number * MILLISECONDS[unit];
  };
  return {
    rate: Number(text.match(/Requests\/sec:\s+(\S+)/)[1]),
    requests: Number(text.match(/(\d+) requests in/)[1]),
    p50Ms: delay(' 50%'),
    p99Ms: delay(' 99%'),
    maxMs: delay('Latency\\s+\\S+\\s+\\S+'),
  };
}
