// Copies each store's raw data to a file and back, without Tally. `options` are startServer's.
import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { fileURLToPath } from 'node:url';
import { gunzipSync, gzipSync } from 'node:zlib';
import { emulatorVariable } from '../support/google.mjs';
import { postgresProgram } from '../support/postgres.mjs';

export const folderOf = (version) => fileURLToPath(new URL(`${version}/`, import.meta.url));

const embedded = {
  file: 'embedded.tar.gz',
  save: ({ store }, file) =>
    execFileSync('tar', ['-czf', file, '--exclude=LOG*', '--numeric-owner', '-C', store, '.']),
  load({ store }, file) {
    mkdirSync(store);
    execFileSync('tar', ['-xzf', file, '--no-same-owner', '-C', store]);
  },
};

const postgres = {
  file: 'postgres.sql.gz',
  save({ store }, file) {
    const dump = execFileSync(postgresProgram('pg_dump'), ['-Ox', store], { encoding: 'utf8' });
    // Only the latest releases of psql know these two commands.
    writeFileSync(file, gzipSync(dump.replace(/^\\(un)?restrict .*$/gm, '')));
  },
  load: ({ store }, file) =>
    execFileSync(postgresProgram('psql'), ['-Xq', '-v', 'ON_ERROR_STOP=1', store], {
      input: gunzipSync(readFileSync(file)),
    }),
};

// `list(call)` gives every document, and `write(documents)` is the commit that puts them back.
function google(mode, { resource, list, write }) {
  const projectOf = ({ store }) => new URL(store).host;
  const caller = (options) => async (method, body) => {
    const host = options.env[emulatorVariable(mode)];
    const reply = await fetch(`http://${host}/v1/projects/${projectOf(options)}${resource}:${method}`, {
      method: 'POST',
      headers: { authorization: 'Bearer owner', 'content-type': 'application/json' },
      body: JSON.stringify(body),
    });
    assert.equal(reply.status, 200, await reply.clone().text());
    return reply.json();
  };
  return {
    file: `${mode}.json.gz`,
    async save(options, file) {
      const text = JSON.stringify(await list(caller(options)));
      writeFileSync(file, gzipSync(text.replaceAll(projectOf(options), 'PROJECT')));
    },
    load(options, file) {
      const text = String(gunzipSync(readFileSync(file))).replaceAll('PROJECT', projectOf(options));
      return caller(options)('commit', write(JSON.parse(text)));
    },
  };
}

export const samples = {
  embedded,
  postgres,
  firestore: google('firestore', {
    resource: '/databases/(default)/documents',
    list: async (call) =>
      (await call('runQuery', { structuredQuery: { from: [{ allDescendants: true }] } }))
        .filter(({ document }) => document)
        .map(({ document: { name, fields } }) => ({ name, fields })),
    write: (documents) => ({ writes: documents.map((update) => ({ update })) }),
  }),
  datastore: google('datastore', {
    resource: '',
    list: async (call) =>
      (await call('runQuery', { query: {} })).batch.entityResults.map(({ entity }) => entity),
    write: (entities) => ({
      mode: 'NON_TRANSACTIONAL',
      mutations: entities.map((upsert) => ({ upsert })),
    }),
  }),
};
