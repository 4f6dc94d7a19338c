// What the tests of the HTTP API share.
import assert from 'node:assert/strict';
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { get } from 'node:http';
import { connect } from 'node:net';
import { eventually } from '../support/server.mjs';

export const asPublic = (headers = {}) => ({ token: null, headers });
export const newUser = () => randomBytes(16).toString('hex');
export const times = (count, make) => Promise.all(Array.from({ length: count }, (_, i) => make(i)));
export const rows = (items) => items.map(({ rank, key, count }) => [rank, key, count]);

let boards = 0;

// A new board with these settings. `post`, `get` and `count` must succeed; `tryPost` and `tryGet`
// give the whole reply.
export async function newBoard(server, settings = {}) {
  const name = `board-${++boards}`;
  const path = `/v1/boards/${name}`;
  await server.call('PATCH', path, settings);
  const url = (route, query) => `${path}/${route}?${new URLSearchParams(query)}`;
  const board = {
    name,
    path,
    configure: (patch) => server.call('PATCH', path, patch),
    post: (route, body, options) => server.call('POST', `${path}/${route}`, body, options),
    tryPost: (route, body, options) => server.request('POST', `${path}/${route}`, body, options),
    get: (route, query, options) => server.call('GET', url(route, query), undefined, options),
    tryGet: (route, query, options) => server.request('GET', url(route, query), undefined, options),
    count: async (key, query) => (await board.get('counts', { key, ...query })).counts[0].count,
    fill: (counts) =>
      server.call('POST', '/v1/batch', {
        increments: Object.entries(counts).map(([key, by]) => ({ board: name, key, by })),
      }),
  };
  return board;
}

export function assertError(reply, status, code, message = /./) {
  assert.deepEqual([reply.status, reply.json?.error?.code], [status, code], reply.text);
  assert.match(reply.json.error.message, message);
}

// Waits for `read` to give `expected`.
export const settlesAt = (read, expected) =>
  eventually(async () => assert.deepEqual(await read(), expected), 30_000);

export async function metric(server, name) {
  const { text } = await server.request('GET', '/metrics');
  return Number(text.match(new RegExp(`^${name} (\\S+)$`, 'm'))[1]);
}

// Gives {status, headers, response, events, ended, of(name), last(name), close()}. An event is its
// data with the name in `event`.
export async function openStream(server, query, { token = server.token, headers = {} } = {}) {
  const request = get(`${server.url}/v1/events?${query}`, {
    headers: { ...(token && { authorization: `Bearer ${token}` }), ...headers },
    agent: false,
  });
  const [response] = await once(request, 'response');
  const stream = {
    status: response.statusCode,
    headers: response.headers,
    response,
    events: [],
    comments: 0,
    ended: false,
    of: (name) => stream.events.filter(({ event }) => event === name),
    last: (name) => stream.of(name).at(-1),
    close: () => request.destroy(),
  };
  let rest = '';
  response.setEncoding('utf8').on('data', (text) => {
    const blocks = (rest + text).split('\n\n');
    rest = blocks.pop();
    for (const block of blocks) {
      const [, event, data] = block.match(/^event: (\w+)\ndata: (.*)$/s) ?? [];
      if (event) stream.events.push({ event, ...JSON.parse(data) });
      else stream.comments += 1;
    }
  });
  response.on('end', () => (stream.ended = true)).on('error', () => {});
  return stream;
}

// The bytes of a request with the server's token, unless `token` is null.
export function requestBytes(server, method, path, body = '', options = {}) {
  const { token = server.token, version = '1.1', headers } = options;
  const text = typeof body === 'string' ? body : JSON.stringify(body);
  const fields = Object.entries({
    host: 'tally',
    ...(token && { authorization: `Bearer ${token}` }),
    ...(text && { 'content-length': Buffer.byteLength(text) }),
    ...headers,
  }).map(([name, value]) => `${name}: ${value}\r\n`);
  return `${method} ${path} HTTP/${version}\r\n${fields.join('')}\r\n${text}`;
}

// A bare socket. Gives {socket, received, closed, replies(count)}; a reply is as server.request's.
export async function rawConnection(server) {
  const { hostname, port } = new URL(server.url);
  const socket = connect({ host: hostname, port, noDelay: true, allowHalfOpen: true });
  await once(socket, 'connect');
  const connection = { socket, received: '' };
  socket.setEncoding('latin1').on('data', (text) => (connection.received += text));
  connection.closed = new Promise((resolve) => socket.on('end', resolve).on('error', resolve));
  connection.closed.then(() => socket.end());

  const replies = [];
  let parsed = 0;
  const parse = () => {
    for (let end; (end = connection.received.indexOf('\r\n\r\n', parsed)) >= 0;) {
      const head = connection.received.slice(parsed, end);
      const length = Number(head.match(/^content-length: (\d+)/im)?.[1] ?? 0);
      const text = connection.received.slice(end + 4, end + 4 + length);
      if (text.length < length) return;
      const json = text && head.includes('application/json') ? JSON.parse(text) : undefined;
      replies.push({ status: Number(head.split(' ')[1]), head, text, json });
      parsed = end + 4 + length;
    }
  };
  connection.replies = async (count) => {
    for (let open = true; parse(), replies.length < count;) {
      assert.ok(open, `closed after ${replies.length} of ${count} replies`);
      open = await Promise.race([once(socket, 'data'), connection.closed.then(() => false)]);
    }
    return replies.splice(0, count);
  };
  return connection;
}

// Sends these bytes on a connection of their own, and gives the first reply.
export async function exchange(server, bytes) {
  const connection = await rawConnection(server);
  connection.socket.write(bytes);
  const [reply] = await connection.replies(1);
  connection.socket.destroy();
  return reply;
}
