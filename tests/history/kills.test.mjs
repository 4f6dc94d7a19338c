import assert from 'node:assert/strict';
import { test } from 'node:test';
import { soak } from '../support/server.mjs';
import { onEveryStore } from '../support/stores.mjs';
import { AT_ONCE, GOOGLE_DELAYS } from './checker.mjs';
import { checkHistory } from './history.mjs';

onEveryStore(({ name, shared, fresh }) => {
  const atOnce = name === 'embedded' || name === 'postgres';
  // Google's emulator slows down as a store grows, so there the kills span many stores.
  const [stores, kills] = atOnce ? [1, soak ? 1000 : 10] : soak ? [40, 25] : [1, 3];

  test(`reads stay in bounds and sums are exact through ${stores * kills} kills`, async (t) => {
    let unknown = 0;
    for (let store = 1; store <= stores; store++) {
      await t.test(`store ${store}`, async (t) => {
        const outcomes = await checkHistory(t, {
          options: Array(shared ? 3 : 1).fill(await fresh()),
          delays: atOnce ? AT_ONCE : GOOGLE_DELAYS,
          async faults({ kill, progress }) {
            for (let done = 0; done < kills; done++) await kill().then(progress);
          },
        });
        unknown += outcomes.unknown;
      });
    }
    assert.ok(unknown > 0, 'no kill met a write');
  });
});
