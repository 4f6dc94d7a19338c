// A loopback proxy in front of the emulator. It counts operations as Google bills them, and adds
// the faults of the real services, which the emulator lacks.
import { once } from 'node:events';
import { Agent, createServer, request } from 'node:http';
import { text } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';

const HTTP_CODES = { ABORTED: 409, RESOURCE_EXHAUSTED: 429, PERMISSION_DENIED: 403 };
export const failure = (status, message) => ({
  status: HTTP_CODES[status] ?? 400,
  json: { error: { code: HTTP_CODES[status] ?? 400, status, message } },
});

function writesOf(body) {
  return (body.writes ?? body.mutations ?? []).map((write) => {
    const target = write.delete ?? write.update ?? write.upsert ?? write.insert;
    const name = JSON.stringify(target.name ?? target.key ?? target);
    // Datastore bills a transform as a read too.
    return { name, deletes: 'delete' in write, reads: write.propertyTransforms?.length > 0 };
  });
}

function readsOf(method, json) {
  if (method === 'batchGet') return json.filter((item) => item.found || item.missing).length;
  if (method === 'lookup') return (json.found?.length ?? 0) + (json.missing?.length ?? 0);
  if (method === 'runAggregationQuery') return 1;
  if (method !== 'runQuery') return 0;
  const results = json.batch ? json.batch.entityResults : json.filter((item) => item.document);
  return Math.max(1, results?.length ?? 0);
}

// Gives {host, faults, intercept, bill, take, settled, stop}.
//
// `faults` may be changed at any time. `abort`, `dropReply`, `late` and `ragged` are chances from 0
// to 1; a ragged read defers keys or ends its page early. `writeGapMs` refuses a write to a
// document that soon after its last. `intercept({method, path, headers, body})` may give a reply,
// such as failure(...), to send instead. `maxSockets` bounds the calls that run at once.
export async function startProxy(upstream, { faults = {}, random = Math.random, maxSockets } = {}) {
  const self = { faults, intercept: () => {} };
  const agent = new Agent({ keepAlive: true, maxSockets });
  const lastWrite = new Map();
  const delayed = new Set();
  const chance = (name) => random() < (self.faults[name] ?? 0);

  // Gives the bill since the last call. `documents` counts the writes of each.
  self.take = () => {
    const taken = self.bill;
    self.bill = { reads: 0, writes: 0, deletes: 0, documents: new Map() };
    return taken;
  };
  self.take();

  async function forward(path, body) {
    const headers = { authorization: 'Bearer owner', 'content-type': 'application/json' };
    const outgoing = request(`http://${upstream}${path}`, { method: 'POST', headers, agent });
    const [response] = await once(outgoing.end(JSON.stringify(body)), 'response');
    return { status: response.statusCode, json: JSON.parse(await text(response)) };
  }

  async function apply(path, body) {
    const writes = writesOf(body);
    const since = Date.now() - (self.faults.writeGapMs ?? 0);
    if (writes.some(({ name }) => lastWrite.get(name) > since)) {
      return failure(random() < 0.5 ? 'ABORTED' : 'RESOURCE_EXHAUSTED', 'Too much contention.');
    }
    const reply = await forward(path, body);
    if (reply.status !== 200) return reply;
    for (const { name, deletes, reads } of writes) {
      lastWrite.set(name, Date.now());
      self.bill[deletes ? 'deletes' : 'writes'] += 1;
      self.bill.reads += Number(reads);
      self.bill.documents.set(name, (self.bill.documents.get(name) ?? 0) + 1);
    }
    return reply;
  }

  // Nothing, to hang up.
  async function commit(path, body) {
    if (chance('abort')) return failure('ABORTED', 'Aborted due to cross-transaction contention.');
    if (chance('late')) {
      const delivery = sleep(random() * 1500).then(() => apply(path, body));
      delayed.add(delivery.catch(() => {}));
      return undefined;
    }
    const reply = await apply(path, body);
    return chance('dropReply') ? undefined : reply;
  }

  async function read(method, path, body) {
    const ragged = chance('ragged');
    const deferred =
      ragged && method === 'lookup' ? body.keys.splice(1 + (body.keys.length >> 1)) : [];
    const reply = await forward(path, body);
    if (reply.status !== 200) return reply;
    const { json } = reply;
    if (deferred.length > 0) json.deferred = deferred;
    if (ragged && Array.isArray(json)) {
      if (method === 'batchGet') json.reverse();
      json.unshift({ readTime: json[0].readTime });
    }
    if (ragged && method === 'runQuery' && json.batch) {
      const kept = (json.batch.entityResults ?? []).slice(0, random() < 0.5 ? 0 : 1);
      const endCursor = kept[0]?.cursor ?? body.query.startCursor;
      Object.assign(json.batch, { entityResults: kept, endCursor, moreResults: 'NOT_FINISHED' });
    }
    self.bill.reads += readsOf(method, json);
    return reply;
  }

  async function answer(incoming) {
    const { url: path, headers } = incoming;
    const method = path.match(/:(\w+)(\?.*)?$/)?.[1];
    const body = JSON.parse(await text(incoming));
    const intercepted = await self.intercept({ method, path, headers, body });
    return intercepted ?? (method === 'commit' ? commit(path, body) : read(method, path, body));
  }

  const server = createServer({ keepAliveTimeout: 0 }, async (incoming, response) => {
    const reply = await answer(incoming).catch(() => {});
    if (!reply) return response.destroy();
    response.writeHead(reply.status, { 'content-type': 'application/json' });
    response.end(JSON.stringify(reply.json));
  });
  await once(server.listen(0, '127.0.0.1', 4096), 'listening');
  self.host = `127.0.0.1:${server.address().port}`;
  // Once every late commit has arrived.
  self.settled = () => Promise.all(delayed);
  self.stop = () => {
    server.close().closeAllConnections();
    agent.destroy();
  };
  return self;
}
