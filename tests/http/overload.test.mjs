// More writes than the store takes. The server runs under a cap on memory, so a queue without a bound
// ends it.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { memoryCap, soak, startServer } from '../support/server.mjs';
import { assertError, metric, newBoard } from './support.mjs';

const ITEMS = 1000;
// A commit takes 17 such requests, so at this pace the server carries 68 a second.
const COMMIT_INTERVAL_MS = 250;
const REQUEST_INTERVAL_MS = 1000 / (2 * 68);
const REFUSALS = soak ? 4000 : 100;

test('at twice the load that it can carry, it refuses the rest and counts exactly', async (t) => {
  const args = ['--commit-interval-ms', String(COMMIT_INTERVAL_MS)];
  const server = await startServer({ args, prefix: memoryCap });
  t.after(() => server.stop());
  const board = await newBoard(server);
  const increments = Array.from({ length: ITEMS }, (_, i) => ({ board: board.name, key: `${i}` }));
  const body = JSON.stringify({ increments });

  const outcomes = { applied: 0, refused: 0 };
  const send = async () => {
    const reply = await server.request('POST', '/v1/batch', body);
    if (reply.status === 200) return outcomes.applied++;
    outcomes.refused++;
    assertError(reply, 503, 'unavailable');
    assert.ok(reply.headers.get('retry-after'));
  };
  const sent = [];
  for (const start = performance.now(); outcomes.refused < REFUSALS; ) {
    assert.ok(sent.length < 30 * REFUSALS, 'too little was refused');
    sent.push(send());
    await sleep(Math.max(0, start + sent.length * REQUEST_INTERVAL_MS - performance.now()));
  }
  assert.ok((await metric(server, 'tally_queued_writes')) <= 500_000 + ITEMS);
  assert.ok((await board.count('0')) > 0);
  await Promise.all(sent);
  t.diagnostic(JSON.stringify(outcomes));
  assert.equal((await server.call('GET', board.path)).total, outcomes.applied * ITEMS);
});
