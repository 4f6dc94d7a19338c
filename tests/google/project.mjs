// What these tests share: one emulator for each mode, and a project of its own for each test.
import { execFile } from 'node:child_process';
import { Agent, request } from 'node:http';
import { json } from 'node:stream/consumers';
import { after, describe } from 'node:test';
import { openApp } from '../support/google-app.mjs';
import { startProxy } from '../support/google-proxy.mjs';
import { emulatorVariable, modes, newProject, skip, startEmulator } from '../support/google.mjs';
import { adminToken, binary, environment, startServer } from '../support/server.mjs';

export const PATIENCE_MS = 60_000;

// Calls `define(mode, open)` in one suite for each mode. `open(t)` gives a new project: {app, proxy,
// store, start(options), tally(server, ...words)}. Its servers reach the emulator through the proxy.
export function inBothModes(define) {
  for (const mode of modes) {
    describe(mode, { skip }, () => {
      let emulator;
      after(async () => (await emulator)?.stop());
      define(mode, async (t, proxyOptions) => {
        const { host } = await (emulator ??= startEmulator(mode));
        return openProject(t, mode, host, proxyOptions);
      });
    });
  }
}

async function openProject(t, mode, host, proxyOptions) {
  const id = newProject();
  const [app, proxy] = await Promise.all([openApp(mode, host, id), startProxy(host, proxyOptions)]);
  const env = { [emulatorVariable(mode)]: proxy.host };
  const store = `${mode}://${id}`;
  const servers = [];
  t.after(async () => {
    await Promise.all(servers.map((server) => server.stop('SIGKILL')));
    proxy.stop();
    await app.close();
  });

  // Commits are paced as in production only where `paced` asks for it.
  const start = async ({ paced = false, args = [], ...options } = {}) => {
    const pace = paced ? [] : ['--commit-interval-ms', '20'];
    const variables = options.env ?? {};
    const all = { store, ...options, env: { ...env, ...variables }, args: [...pace, ...args] };
    servers.push(await startServer(all));
    return servers.at(-1);
  };
  const tally = (server, ...words) =>
    new Promise((resolve) => {
      const variables = environment({ ...env, TALLY_URL: server.url, TALLY_TOKEN: adminToken });
      execFile(binary, words, { env: variables }, (error, stdout, stderr) =>
        resolve({ code: error?.code ?? 0, stdout, stderr }),
      );
    });
  return { id, host, app, proxy, store, start, tally };
}

export const boardOf = (server, name) => {
  const path = `/v1/boards/${name}`;
  return {
    path,
    map: (settings) => server.call('PATCH', path, settings),
    add: async (key, by = 1, more = {}) =>
      (await server.call('POST', `${path}/increment`, { key, by, ...more })).count,
    count: async (key) =>
      (await server.call('GET', `${path}/counts?key=${encodeURIComponent(key)}`)).counts[0].count,
    total: async () => (await server.call('GET', path)).total,
    top: async (limit = 100) =>
      (await server.call('GET', `${path}/top?limit=${limit}`)).items.map((i) => [i.key, i.count]),
  };
};

const agent = new Agent({ keepAlive: true });

// Lighter than fetch, for a thousand at once. A connection that fails gives status 0.
export const post = (server, path, body) =>
  new Promise((resolve) => {
    const headers = { authorization: `Bearer ${adminToken}` };
    const failed = () => resolve({ status: 0 });
    request(server.url + path, { method: 'POST', headers, agent }, (response) =>
      json(response).then((reply) => resolve({ status: response.statusCode, json: reply }), failed),
    )
      .on('error', failed)
      .end(JSON.stringify(body));
  });

export const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));
