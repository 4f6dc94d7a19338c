// Runs the same tests on every store.
import { join } from 'node:path';
import { after, before, describe } from 'node:test';
import { backends as google } from './google.mjs';
import { backends as postgres } from './postgres.mjs';
import { temporaryDirectory } from './server.mjs';

// A backend has a `name`, `skip` (why it cannot run here, if so) and `start()`, which gives
// `{fresh, stop}`. `fresh()` gives the options of startServer for a new, empty store.
const embedded = {
  name: 'embedded',
  start: async () => ({
    fresh: async () => ({ store: join(temporaryDirectory(), 'data') }),
    stop: async () => {},
  }),
};

export const backends = [embedded, ...postgres, ...google];

// Calls `define({name, shared, fresh})` inside one suite per store. TALLY_TEST_STORES narrows them
// down, as in TALLY_TEST_STORES=embedded,postgres.
export function onEveryStore(define) {
  const wanted = process.env.TALLY_TEST_STORES?.split(',');
  for (const { name, skip, start } of backends) {
    if (wanted && !wanted.includes(name)) continue;
    describe(name, { skip }, () => {
      let started;
      const running = () => (started ??= start());
      before(running);
      define({ name, shared: name !== 'embedded', fresh: async () => (await running()).fresh() });
      after(async () => (await running()).stop());
    });
  }
}
