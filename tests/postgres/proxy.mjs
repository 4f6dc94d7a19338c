// Sits between a server and PostgreSQL, and spoils the round trips that commit a batch.
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { withParts } from '../support/postgres.mjs';

// Each takes a batch's messages before its COMMIT, the rest, and the two sockets.
const FAULTS = {
  'before COMMIT'({ writes, client, database }) {
    client.destroy();
    database.end(writes);
  },
  'after COMMIT'({ writes, commit, client, database }) {
    client.destroy();
    database.end(Buffer.concat([writes, commit]));
  },
  // The batch arrives while the server is already asking what became of it.
  'with COMMIT delayed'({ writes, commit, client, database }) {
    client.destroy();
    setTimeout(() => database.end(Buffer.concat([writes, commit])), 150);
  },
  // As when the server's machine freezes: halfway through a message, with nothing closed.
  stall({ writes, database }) {
    database.write(writes.subarray(0, -2));
  },
  // Gives the function that lets it through.
  hold({ writes, commit, database }) {
    return () => database.write(Buffer.concat([writes, commit]));
  },
};

export const CUTS = Object.keys(FAULTS).filter((name) => name.includes('COMMIT'));

// Calls `onMessage(type, bytes)` for each message that a client sends. The first has no type.
function splitMessages(socket, onMessage) {
  let pending = Buffer.alloc(0);
  let typeBytes = 0;
  socket.on('data', (chunk) => {
    pending = Buffer.concat([pending, chunk]);
    while (pending.length >= typeBytes + 4) {
      const size = typeBytes + pending.readUInt32BE(typeBytes);
      if (pending.length < size) return;
      onMessage(pending.toString('latin1', 0, typeBytes), pending.subarray(0, size));
      pending = pending.subarray(size);
      typeBytes = 1;
    }
  });
}

// Tells `onBatch` how many round trips a batch's transaction took, and applies the fault it gives.
function relay(client, database, onBatch) {
  const prepared = new Map();
  let held = [];
  let batchEnd = 0;
  let isBatch = false;
  let spoiled = false;
  let roundTrips = 0;
  splitMessages(client, (type, bytes) => {
    const [first, second] = bytes.toString('latin1', 5, 2000).split('\0');
    held.push(bytes);
    if (type === 'P') prepared.set(first, second);
    if (type === 'B') isBatch = prepared.get(second).includes('INSERT INTO tally.changes');
    if (type === 'B' && prepared.get(second).startsWith('BEGIN')) roundTrips = 0;
    if (type === 'E' && isBatch) batchEnd = held.length;
    // Parse, Bind, Describe and Execute wait for their Sync.
    if (/[PBDE]/.test(type) || spoiled) return;
    roundTrips++;
    const fault = batchEnd > 0 && onBatch(roundTrips);
    const [writes, commit] = [held.slice(0, batchEnd), held.slice(batchEnd)].map((part) =>
      Buffer.concat(part),
    );
    spoiled = Boolean(fault);
    if (fault) fault({ writes, commit, client, database });
    else database.write(Buffer.concat(held));
    [held, batchEnd] = [[], 0];
  });
  database.on('data', (chunk) => client.destroyed || client.write(chunk));
  database.on('close', () => client.end());
  client.on('close', () => spoiled || database.destroy());
}

// Gives {url, roundTrips, spoil, stop}. `spoil(name)` resolves once a batch has met that fault.
export async function startProxy(url) {
  const sockets = new Set();
  const faults = [];
  const roundTrips = [];
  const listener = createServer({ noDelay: true }, (client) => {
    const database = connect({ host: '127.0.0.1', port: new URL(url).port, noDelay: true });
    for (const socket of [client, database]) {
      sockets.add(socket);
      socket.on('error', () => socket.destroy()).on('close', () => sockets.delete(socket));
    }
    relay(client, database, (taken) => {
      roundTrips.push(taken);
      return faults.shift();
    });
  });
  await once(listener.listen(0, '127.0.0.1'), 'listening');
  const { port } = listener.address();
  return {
    url: withParts(url, { port, search: 'sslmode=disable&gssencmode=disable' }),
    roundTrips,
    spoil: (name) => new Promise((resolve) => faults.push((batch) => resolve(FAULTS[name](batch)))),
    stop() {
      listener.close();
      for (const socket of sockets) socket.destroy();
    },
  };
}
