// `node tests/formats/make.mjs VERSION` stores the samples of a new format version.
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { startServer } from '../support/server.mjs';
import { backends } from '../support/stores.mjs';
import { fillFirstPart, fillSecondPart } from './contents.mjs';
import { folderOf, samples } from './samples.mjs';

const folder = folderOf(Number(process.argv[2]));
mkdirSync(folder);
const tokens = {};
for (const { name, start } of backends) {
  const { fresh, stop } = await start();
  const options = await fresh();
  const first = await startServer(options);
  await fillFirstPart(first);
  await first.request('GET', '/v1/backup');
  await first.stop();
  const second = await first.restart();
  tokens[name] = await fillSecondPart(second);
  await second.stop('SIGKILL');
  await samples[name].save(options, join(folder, samples[name].file));
  await stop();
}
writeFileSync(join(folder, 'tokens.json'), `${JSON.stringify(tokens, null, 2)}\n`);
