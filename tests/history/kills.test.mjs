import assert from 'node:assert/strict';
import { test } from 'node:test';
import { onEveryStore } from '../support/stores.mjs';
import { AT_ONCE, GOOGLE_DELAYS } from './checker.mjs';
import { checkHistory, soak } from './history.mjs';

onEveryStore(({ name, shared, fresh }) => {
  const atOnce = name === 'embedded' || name === 'postgres';
  // Google's emulator slows down as its data grows.
  const [few, many] = atOnce ? [10, 1000] : [3, 100];
  const kills = soak ? many : few;

  test(`reads stay in bounds and sums are exact through ${kills} kills`, async (t) => {
    const { unknown } = await checkHistory(t, {
      options: Array(shared ? 3 : 1).fill(await fresh()),
      delays: atOnce ? AT_ONCE : GOOGLE_DELAYS,
      async faults({ kill, progress }) {
        for (let done = 0; done < kills; done++) await kill().then(progress);
      },
    });
    assert.ok(unknown > 0, 'no kill met a write');
  });
});
