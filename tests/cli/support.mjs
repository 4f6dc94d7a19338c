// Runs the client commands as a user would.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { freePort } from '../../bench/support/processes.mjs';
import { atExit, binary, environment, temporaryDirectory } from '../support/server.mjs';

const emptyDirectory = temporaryDirectory();

// The address of a server that has stopped.
export const closed = `127.0.0.1:${await freePort()}`;

// Gives {child, stdout, stderr, done}. The texts grow as it runs; `done` gives the same object with
// its exit `status`. Options: `env`, `cwd` and `input`.
export function start(words, { env, cwd = emptyDirectory, input = '' } = {}) {
  const child = spawn(binary, words, { env: environment(env), cwd });
  atExit(() => child.kill('SIGKILL'));
  const running = { child, stdout: '', stderr: '' };
  child.stdout.setEncoding('utf8').on('data', (text) => (running.stdout += text));
  child.stderr.setEncoding('utf8').on('data', (text) => (running.stderr += text));
  child.stdin.on('error', () => {}).end(input);
  running.done = once(child, 'close').then(([status]) => Object.assign(running, { status }));
  return running;
}

export const run = (words, options) => start(words, options).done;

// `tally(...words)` gives the output of a command that must succeed, and `tally.fails(status,
// message, ...words)` checks one that must not. A last argument that is an object holds options.
export function clientOf({ url, token }) {
  const launch = (...words) => {
    const options = typeof words.at(-1) === 'object' ? words.pop() : {};
    const env = { TALLY_URL: url, TALLY_TOKEN: token, ...options.env };
    return start(words, { ...options, env });
  };
  const tally = async (...words) => {
    const { status, stdout, stderr } = await launch(...words).done;
    assert.equal(status, 0, `tally ${words.join(' ')}: ${stderr}`);
    return stdout;
  };
  tally.start = launch;
  tally.json = async (...words) => JSON.parse(await tally(...words, '--json'));
  tally.fails = async (expected, message, ...words) => {
    const { status, stderr } = await launch(...words).done;
    assert.match(stderr, message);
    assert.equal(status, expected, stderr);
  };
  return tally;
}

export function fileWith(contents, name = 'counts.csv') {
  const path = join(temporaryDirectory(), name);
  writeFileSync(path, contents);
  return path;
}

// A CSV in the form that an export has, with the keys /00000 and up.
export function numberedCounts(size, countOf = (index) => index + 1) {
  const row = (_, index) => `/${String(index).padStart(5, '0')},${countOf(index)}\n`;
  return `key,count\n${Array.from({ length: size }, row).join('')}`;
}

// A proxy in front of `server`. `onReply({path, body, reply})` runs once the server has answered,
// and gives what to pass on, or null to drop the connection.
export async function startProxy(server, onReply) {
  const proxy = createServer(async (request, response) => {
    try {
      const body = await buffer(request);
      const answer = await fetch(server.url + request.url, {
        method: request.method,
        headers: { authorization: request.headers.authorization },
        body: body.length > 0 ? body : undefined,
      });
      const reply = await answer.text();
      const passed = await onReply({ path: request.url, body: String(body), reply });
      if (passed === null) response.destroy();
      else response.writeHead(answer.status).end(passed);
    } catch {
      response.destroy();
    }
  });
  await once(proxy.listen(0, '127.0.0.1').unref(), 'listening');
  return { url: `http://127.0.0.1:${proxy.address().port}`, token: server.token };
}

// Runs a command, and kills it when the server has applied the `nth` call whose body matches.
export async function interrupt(server, pattern, nth, ...words) {
  let seen = 0;
  const proxy = await startProxy(server, ({ body, reply }) => {
    if (!pattern.test(body) || ++seen < nth) return reply;
    running.child.kill('SIGKILL');
    return null;
  });
  const running = clientOf(proxy).start(...words);
  assert.equal((await running.done).status, null, running.stderr);
}
