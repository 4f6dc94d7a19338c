// A client that shows replies byte for byte, for what stock clients would hide or refuse to send.
import { once } from 'node:events';
import { connect } from 'node:net';
import { startServer } from '../support/server.mjs';

export const startWithRedis = (options = {}) =>
  startServer({ ...options, args: [...(options.args ?? []), '--redis-listen', '127.0.0.1:0'] });

export const encode = (words) =>
  `*${words.length}\r\n${words.map((word) => `$${Buffer.byteLength(`${word}`)}\r\n${word}\r\n`).join('')}`;

// Where the reply that starts at `start` ends, or -1 if it is not all there.
function endOfReply(bytes, start) {
  let at = start;
  for (let lacking = 1; lacking > 0; lacking--) {
    const lineEnd = bytes.indexOf('\r\n', at);
    if (lineEnd < 0) return -1;
    const type = String.fromCharCode(bytes[at]);
    const length = Number(bytes.toString('latin1', at + 1, lineEnd));
    at = lineEnd + 2;
    if ('$='.includes(type) && length >= 0) at += length + 2;
    if ('*%'.includes(type) && length > 0) lacking += type === '%' ? 2 * length : length;
  }
  return at <= bytes.length ? at : -1;
}

// Logs in, unless `token` is null. Nothing is read from the socket until a reply is asked for.
export async function openWire(server, token = server.token) {
  const socket = connect({ host: '127.0.0.1', port: server.redisPort, noDelay: true });
  await once(socket, 'connect');
  socket.on('error', () => {}); // Reading reports it.
  const chunks = socket[Symbol.asyncIterator]();
  let unread = Buffer.alloc(0);
  const more = async () => {
    const { value, done } = await chunks.next();
    if (!done) unread = Buffer.concat([unread, value]);
    return !done;
  };

  const wire = {
    socket,
    async read(count) {
      const replies = [];
      while (replies.length < count) {
        const end = endOfReply(unread, 0);
        if (end < 0) {
          if (!(await more())) throw new Error(`closed after ${replies.length} replies`);
          continue;
        }
        replies.push(unread.toString('utf8', 0, end));
        unread = unread.subarray(end);
      }
      return replies;
    },
    // All that arrives until the server closes the connection.
    async rest() {
      while (await more());
      return unread.toString();
    },
    pipeline(commands) {
      socket.write(commands.map(encode).join(''));
      return wire.read(commands.length);
    },
    call: async (...words) => (await wire.pipeline([words]))[0],
  };
  if (token !== null) await wire.call('AUTH', token);
  return wire;
}
