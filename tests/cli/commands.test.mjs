import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { eventually, root, startServer } from '../support/server.mjs';
import { clientOf, closed, run } from './support.mjs';

const server = await startServer();
const tally = clientOf(server);
after(() => server.stop());

test('counts, reads and ranks, as tables and as JSON', async () => {
  const first = await tally('increment', 'views', '/a');
  assert.equal(first, 'KEY  COUNT  APPLIED\n/a       1        1\n');
  await tally('increment', 'views', '/猫', '--by', '120');
  await tally('set', 'views', '/b', '-5', '--title', 'Bee');
  assert.equal(await tally('get', 'views', '/猫', '/x'), 'KEY  COUNT\n/猫    120\n/x       0\n');
  assert.equal(await tally('get', 'views'), 'TOTAL\n  116\n');
  assert.equal(
    await tally('top', 'views'),
    'RANK  KEY  COUNT  TITLE\n   1  /猫    120\n   2  /a       1\n   3  /b      -5  Bee\n',
  );
  assert.equal((await tally.json('rank', 'views', '/a')).rank, 2);
  const { next } = await tally.json('top', 'views', '--limit', '1');
  assert.equal((await tally.json('top', 'views', '--cursor', next)).items[0].key, '/a');
  assert.deepEqual(await tally.json('recount', 'views'), { total: 116 });
});

test('keeps every digit of a count and every character of a key', async () => {
  assert.match(await tally('set', 'big', 'k', '9007199254740993', '--json'), /:9007199254740993/);
  const keys = ['[a,b]', 'top', 'a&key=b+c%20#', '--json', '"q"\\'];
  for (const key of keys) await tally('increment', 'odd', '--by', '010', '--', key);
  const { counts } = JSON.parse(await tally('get', 'odd', '--json', '--', ...keys));
  assert.deepEqual(counts, keys.map((key) => ({ key, count: 10 })));
});

test('a key cannot reorder what a terminal shows', async () => {
  await tally('increment', 'spoof', 'a\u202Eb');
  assert.match(await tally('top', 'spoof'), /a\\u202eb/);
});

test('an id counts once, and --if-count guards a correction', async () => {
  await tally('increment', 'once', 'k', '--id', 'r1');
  assert.match(await tally('increment', 'once', 'k', '--id', 'r1'), /duplicate/);
  await tally.fails(1, /tally: /, 'set', 'once', 'k', '7', '--if-count', '2');
  assert.equal((await tally.json('set', 'once', 'k', '7', '--if-count', '1')).count, 7);
});

test('undoes, merges, erases and deletes', async () => {
  await tally('board', 'likes', 'user_limit=1', 'windows=day');
  for (const user of ['u1', 'u2', 'u3']) await tally('increment', 'likes', '/old', '--user', user);
  assert.equal((await tally.json('undo', 'likes', '/old', 'u3')).count, 2);
  assert.equal((await tally.json('merge', 'likes', '/old', '/new')).count, 2);
  await tally('erase', 'likes', 'u1');
  await tally('erase', 'likes', 'u2', '--keep-counts');
  assert.match(await tally('get', 'likes', '/new', '--user', 'u2'), /\/new +1 +0/);
  assert.match(await tally('history', 'likes', '/new'), /^\d{4}-\d\d-\d\d +1$/m);
  await tally('delete', 'likes', '/new');
  assert.deepEqual((await tally.json('top', 'likes')).items, []);
});

test('configures, lists and deletes boards', async () => {
  const words = ['public=read,rank', 'keys=url', 'origins=https://a.example', 'hidden=["/x,y"]'];
  const { settings } = await tally.json('board', 'pages', ...words, 'user_limit=50');
  assert.deepEqual(
    [settings.public, settings.keys, settings.origins, settings.hidden, settings.user_limit],
    [['read', 'rank'], 'url', ['https://a.example'], ['/x,y'], 50],
  );
  assert.match(await tally('board', 'pages', 'user_limit=null'), /^user_limit +-$/m);
  assert.match(await tally('board', 'pages'), /^public +read,rank$/m);
  assert.match(await tally('board'), /^pages +0 +0$/m);
  await tally.fails(1, /colour/, 'board', 'pages', 'colour=red');
  await tally('board', 'pages', '--delete');
  await tally.fails(1, /pages/, 'board', 'pages');
});

test('creates, lists and revokes tokens', async () => {
  const token = (await tally('token', 'create', 'app', 'plays=read,increment')).trim();
  const app = clientOf({ url: server.url, token });
  await app('increment', 'plays', 'k');
  await app.fails(1, /admin/, 'set', 'plays', 'k', '5');
  await app.fails(1, /admin/, 'import', 'plays', { input: 'key,count\nk,5\n' });
  await app.fails(1, /admin/, 'backup', '-');
  assert.match(await tally('token'), /^app +plays=read,increment$/m);
  await tally('token', 'revoke', 'app');
  await app.fails(1, /came from TALLY_TOKEN/, 'get', 'plays', 'k');
});

test('watch prints the state and then changes, across a restart of the server', async (t) => {
  let own = await startServer();
  const client = clientOf(own);
  await client('increment', 'live', 'a/b');
  const lines = client.start('watch', 'live', 'a/b', '--total', '--top');
  const json = client.start('watch', 'live', 'a/b', '--json');
  t.after(() => Promise.all([lines.child.kill(), json.child.kill(), own.stop()]));
  await eventually(() => {
    for (const line of [/ {2}a\/b {2}1$/m, /total {2}1$/m, /^ +1 +a\/b +1$/m]) {
      assert.match(lines.stdout, line);
    }
    assert.match(json.stdout, /"count":1/);
  });
  await own.stop();
  own = await own.restart();
  await client('increment', 'live', 'a/b');
  await eventually(() => {
    const last = JSON.parse(json.stdout.trim().split('\n').at(-1));
    assert.deepEqual(last, { event: 'count', board: 'live', key: 'a/b', count: 2 });
  });
  await client.fails(1, /absent/, 'watch', 'absent');
});

test('a wrong call gives status 2 and says what is wrong', async () => {
  for (const [message, ...words] of [
    [/Usage/],
    [/"incr" is not a command/, 'incr', 'views', '/a'],
    [/KEY is required/, 'increment', 'views'],
    [/--colour/, 'top', 'views', '--colour'],
    [/--by must be a whole number/, 'increment', 'views', '/a', '--by', '1.5'],
    [/--limit must be from 1 to 1000/, 'top', 'views', '--limit', '0'],
    [/TALLY_LIMIT must be a whole number/, 'top', 'views', { env: { TALLY_LIMIT: 'ten' } }],
    [/csv, jsonl/, 'export', 'views', '--format', 'xml'],
    [/board/, 'top', '../tokens'],
    [/--url must look like/, 'top', 'views', '--url', closed],
    [/should look like user_limit=1/, 'board', 'delete', 'views'],
    [/--store firestore/, 'indexes'],
    [/create NAME/, 'token', 'create', 'app'],
    [/one source/, 'import', 'views', 'f.csv', '--from', `redis://${closed}`],
  ]) {
    await tally.fails(2, message, ...words);
  }
});

test('a failure gives status 1 and says what to try', async () => {
  await tally.fails(1, /cannot reach .*tally serve/, 'top', 'views', '--url', `http://${closed}`);
  await tally.fails(1, /nowhere/, 'top', 'nowhere');
});

test('indexes prints definitions, with a server or without', async () => {
  assert.ok('fieldOverrides' in JSON.parse(await tally('indexes', '--store', 'firestore')));
  const words = ['--store', 'datastore://demo', '--no-boards', '--url', `http://${closed}`];
  assert.match(await tally('indexes', ...words), /^indexes:/);
});

test('a flag wins over its variable', async () => {
  for (const key of ['a', 'b', 'c']) await tally('increment', 'few', key);
  const env = { TALLY_LIMIT: '1', TALLY_JSON: 'true' };
  assert.equal(JSON.parse(await tally('top', 'few', { env })).items.length, 1);
  assert.equal(JSON.parse(await tally('top', 'few', '--limit', '2', { env })).items.length, 2);
});

test('help, the man page and the docs cover every command and flag', async () => {
  const names = (await run(['--help'])).stdout.match(/(?<=^ {2})[a-z]+(?= {2})/gm);
  assert.ok(names.includes('serve') && names.includes('restore'));
  const manual = (await tally('manual')).replaceAll('\\-', '-');
  const docs = ['cli.md', 'moving-in.md'].map((page) => readFileSync(join(root, 'docs', page)));
  for (const name of names) {
    const help = await tally(name, '--help');
    assert.match(help, /Examples:/);
    for (const word of [`tally ${name}`, ...help.match(/--[a-z-]+/g)]) {
      assert.ok(word === '--help' || manual.includes(word), `the man page lacks ${word}`);
      assert.ok(docs.join().includes(word), `the docs lack ${word}`);
    }
  }
});

test('bash completes commands, flags and choices', async () => {
  const script = await tally('completion', 'bash');
  const complete = (...words) => {
    const call = 'COMP_WORDS=(tally "$@"); COMP_CWORD=$#; _tally; echo -n "${COMPREPLY[*]}"';
    return String(execFileSync('bash', ['-c', `${script}\n${call}`, 'bash', ...words]));
  };
  assert.equal(complete('i'), 'increment indexes import');
  assert.equal(complete('import', 'views', '--d'), '--dry-run --decimal-comma');
  assert.equal(complete('export', 'views', '--format', ''), 'csv jsonl');
  assert.equal(complete('restore', ''), '');
});
