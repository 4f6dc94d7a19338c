// Clients that count, like and read over HTTP, and record all of it for the checker.
import { Agent, request } from 'node:http';
import { text } from 'node:stream/consumers';

// Writes to "safe" and "pair" carry ids, and "likes" allows one a user: all can be resent. Those
// to "plain" cannot, so only the server's own care keeps them from counting twice.
export const BOARDS = { safe: {}, pair: {}, plain: {}, likes: { user_limit: 1 } };
export const KEYS = ['hot', '/a/b', '猫', '__x__'];

export const counterName = (board, key = '') => `${board}:${key}`;

export class Clients {
  writes = [];
  reads = [];
  successes = 0;
  #agent = new Agent({ keepAlive: true });
  #random;

  // `random(n)` gives a whole number below n.
  constructor(random) {
    this.#random = random;
  }

  close() {
    this.#agent.destroy();
  }

  // A new write, not yet sent.
  invent() {
    const unique = `w${this.writes.length}`;
    const item = (board, more) => {
      const key = KEYS[this.#random(2) && this.#random(KEYS.length)];
      return { board, key, by: 1 + this.#random(5), ...more };
    };
    const items = [
      () => [item('safe', { id: unique })],
      () => [item('safe', { id: unique }), item('pair', { id: unique })],
      () => [item('pair', { id: unique }), item('safe', { id: unique })],
      () => [item('likes', { user: unique, by: 1 })],
      () => [item('plain')],
    ][this.#random(5)]();
    const amounts = {};
    for (const { board, key, by } of items) {
      amounts[counterName(board, key)] = amounts[counterName(board)] = by;
    }
    const write = { items, amounts, resendable: items[0].board !== 'plain', attempts: [] };
    this.writes.push(write);
    return write;
  }

  // Gives the outcome.
  async send(server, write) {
    const { board, ...single } = write.items[0];
    const { status, json, ...when } = await (write.items.length > 1
      ? this.#call(server, '/v1/batch', { increments: write.items })
      : this.#call(server, `/v1/boards/${board}/increment`, single));
    let outcome = status === 503 ? 'refused' : 'unknown';
    if (status === 200) {
      const results = json.results ?? [json];
      outcome = results[0].applied > 0 ? 'applied' : 'repeated';
      for (const [index, { count, applied }] of results.entries()) {
        const { board, key, by } = write.items[index];
        if (applied !== (outcome === 'applied' ? by : 0)) {
          throw new Error(`applied in part: ${JSON.stringify({ write, json })}`);
        }
        const counter = counterName(board, key);
        this.reads.push({ counter, kind: 'count', value: count, reply: applied > 0, ...when });
      }
      this.successes++;
    }
    write.attempts.push({ outcome, ...when });
    return outcome;
  }

  // Each of these two gives {COUNTER: value}, or nothing if the server could not answer.
  readCounts(server, board) {
    const query = new URLSearchParams(KEYS.map((key) => ['key', key]));
    return this.#read(server, board, `counts?${query}`, ({ counts, total }) => [
      ...counts.map(({ key, count }) => [key, 'count', count]),
      ['', 'ranking', total],
    ]);
  }

  readTop(server, board) {
    return this.#read(server, board, 'top', ({ items }) =>
      KEYS.map((key) => [key, 'ranking', items.find((item) => item.key === key)?.count ?? 0]),
    );
  }

  async #read(server, board, path, valuesIn) {
    const { status, json, ...when } = await this.#call(server, `/v1/boards/${board}/${path}`);
    if (status !== 200) return undefined;
    const values = {};
    for (const [key, kind, value] of valuesIn(json)) {
      this.reads.push({ counter: counterName(board, key), kind, value, ...when });
      values[counterName(board, key)] = value;
    }
    return values;
  }

  // The status is 0 if no whole reply came. Any that a fault does not explain is an error.
  async #call(server, path, body) {
    const start = performance.now();
    const reply = await new Promise((resolve, reject) => {
      const options = {
        agent: this.#agent,
        method: body ? 'POST' : 'GET',
        headers: { authorization: `Bearer ${server.token}` },
      };
      request(server.url + path, options, (response) => {
        text(response).then((body) => resolve({ status: response.statusCode, body }), reject);
      })
        .on('error', reject)
        .end(JSON.stringify(body));
    }).catch(() => ({ status: 0 }));
    const { status } = reply;
    if (![0, 200, 503, 504].includes(status)) throw new Error(`${path}: ${status} ${reply.body}`);
    const json = status === 200 ? JSON.parse(reply.body) : undefined;
    return { status, json, server: server.child.pid, start, end: performance.now() };
  }
}
