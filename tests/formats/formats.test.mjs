// Each numbered folder holds what a server of that format version left in each store when it was
// killed. Every later release must open them all.
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { onEveryStore } from '../support/stores.mjs';
import { check } from './contents.mjs';
import { folderOf, samples } from './samples.mjs';

const versions = readdirSync(new URL('.', import.meta.url)).filter((name) => /^\d+$/.test(name));

onEveryStore(({ name, fresh }) => {
  for (const version of versions) {
    test(`the sample of format ${version} opens whole`, async (t) => {
      const folder = folderOf(version);
      const options = await fresh();
      await samples[name].load(options, join(folder, samples[name].file));
      const server = await startServer(options);
      t.after(() => server.stop());
      await check(server, JSON.parse(readFileSync(join(folder, 'tokens.json')))[name]);
    });
  }
});
