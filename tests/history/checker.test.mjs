// The checker itself, on histories small enough to judge by eye.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { AT_ONCE, GOOGLE_DELAYS, finalBounds, violations } from './checker.mjs';

// One write of +5 through server 1. Its attempts run from 10 to 20, from 30 to 40, and so on.
const write = (...outcomes) => ({
  amounts: { a: 5 },
  attempts: outcomes.map((outcome, n) => ({
    server: 1,
    start: 10 + 20 * n,
    end: 20 + 20 * n,
    outcome,
  })),
});
const read = (start, value, more) => ({
  ...{ counter: 'a', kind: 'count', server: 1, start, end: start + 1, value },
  ...more,
});

const elsewhere = { server: 2 };
const CASES = [
  ['a read during a write', [write('applied')], [read(12, 0), read(15, 5)]],
  ['a lost write', [write('applied')], [read(25, 0)], /outside 5..5/],
  ['a count from the future', [write('applied')], [read(5, 5)], /outside 0..0/],
  ['a refused write that counted', [write('refused')], [read(25, 5)], /outside 0..0/],
  ['an unknown write that lands late', [write('unknown')], [read(25, 0), read(99, 5)]],
  ['a count shown and then lost', [write('unknown')], [read(15, 5), read(25, 0)], /below the 5/],
  ['a resend that was recognised', [write('unknown', 'repeated')], [read(45, 5)]],
  ['a resend that counted again', [write('unknown', 'applied')], [read(45, 10)], /outside 5..5/],
  ['two successes of one write', [write('applied', 'applied')], [], /counted twice/],
  ['a repeat of nothing', [write('refused', 'repeated')], [], /never counted/],
  ['a missing number', [write('applied')], [read(25, undefined)], /outside/],
  [
    'two replies with one count',
    [write('applied'), write('applied')],
    [read(10, 5, { reply: true }), read(10, 5, { reply: true })],
    /given twice/,
  ],
  ['a delay elsewhere', [write('applied')], [read(25, 0, elsewhere)], undefined, GOOGLE_DELAYS],
  ['too long a delay', [write('applied')], [read(2025, 0, elsewhere)], /outside/, GOOGLE_DELAYS],
  ['a delay on the same server', [write('applied')], [read(25, 0)], /outside/, GOOGLE_DELAYS],
];

for (const [name, writes, reads, verdict, delays = AT_ONCE] of CASES) {
  test(`the checker ${verdict ? 'rejects' : 'accepts'} ${name}`, () => {
    assert.match([...violations({ writes, reads }, delays)].join('\n'), verdict ?? /^$/);
  });
}

test('final bounds leave room for unknown outcomes only', () => {
  const writes = [write('applied'), write('unknown', 'repeated'), write('refused')];
  assert.deepEqual(finalBounds(writes)('a'), [10, 10]);
  assert.deepEqual(finalBounds([...writes, write('unknown')])('a'), [10, 15]);
});
