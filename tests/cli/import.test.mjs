import assert from 'node:assert/strict';
import { spawnSync } from 'node:child_process';
import { openSync } from 'node:fs';
import { after, test } from 'node:test';
import { binary, environment, startServer } from '../support/server.mjs';
import { clientOf, fileWith, interrupt, numberedCounts, startProxy } from './support.mjs';

const server = await startServer();
const tally = clientOf(server);
after(() => server.stop());

test('names a bad line and applies nothing; sums the spellings of a page; repeats', async () => {
  await tally('board', 'pages', 'keys=url');
  const good = 'url,views\n/a,"1,234"\n/a/,6\n/b,2 000\n/猫,1\n/%E7%8C%AB,2\n';
  const bad = fileWith(`${good}/c,1.2K`);
  await tally.fails(1, /line 7: .*1\.2K.*Nothing was/, 'import', 'pages', bad);
  assert.equal(await tally('export', 'pages'), 'key,count\n');
  for (let run = 0; run < 2; run++) {
    assert.equal(await tally('import', 'pages', fileWith(good)), 'Set 3 counters in pages.\n');
    assert.equal(await tally('export', 'pages'), 'key,count\n/a,1240\n/b,2000\n/猫,3\n');
  }
});

test('a fault after thousands of good rows still applies nothing', async () => {
  for (const [row, message] of [
    [`${'k'.repeat(1001)},1`, /line 3002: .*1,?000/],
    ['"a\u0007b",1', /line 3002: .*control/],
    [',1', /line 3002: /],
    ['z,9223372036854775807', /overflow the board's/],
    ['/00000,9223372036854775807', /"\/00000" add up to more/],
  ]) {
    await tally.fails(1, message, 'import', 'faulty', { input: numberedCounts(3000) + row });
  }
  assert.equal((await server.request('GET', '/v1/boards/faulty')).status, 404);

  await tally('set', 'full', 'z', '9223372036854775807');
  await tally('set', 'full', 'y', '-9000000000000000000');
  const input = `${numberedCounts(3000)}z,1`;
  await tally.fails(1, /"z" would overflow/, 'import', 'full', '--add', { input });
  assert.equal((await tally.json('board', 'full')).size, 2);
});

test('asks which of two counts is meant', async () => {
  const file = fileWith('url,views,likes\n/a,10,2\n');
  await tally.fails(1, /"views".*"likes".*--count-column/, 'import', 'two', file);
  await tally('import', 'two', file, '--count-column', 'likes');
  assert.equal(await tally('export', 'two'), 'key,count\n/a,2\n');
});

test("reads LeanCloud's export, with its titles", async () => {
  const input = '#filetype:JSON-streaming {"type":"C"}\n{"url":"/a","time":7,"title":"A\\nB"}\n';
  await tally('import', 'lean', '-', { input });
  assert.deepEqual(await tally.json('export', 'lean'), { key: '/a', count: 7, title: 'A B' });
});

test('refuses text in another encoding until it is named', async () => {
  const text = 'key,count\r\n/café,3\r\n';
  for (const [encoding, bytes, line] of [
    ['windows-1252', Buffer.from(text, 'latin1'), 2],
    ['utf-16', Buffer.from(`\uFEFF${text}`, 'utf16le'), 1],
  ]) {
    const file = fileWith(bytes);
    await tally.fails(1, new RegExp(`line ${line}: .*--encoding`), 'import', encoding, file);
    await tally('import', encoding, file, '--encoding', encoding);
    assert.equal(await tally('export', encoding), 'key,count\n/café,3\n');
  }
});

test('--dry-run shows what would change, and changes nothing', async () => {
  await tally('import', 'dry', { input: 'key,count\na,1\nb,2\n' });
  assert.equal(
    await tally('import', 'dry', '--dry-run', { input: 'key,count\na,1\nb,5\nc,10\n' }),
    'KEY  NOW  AFTER\nb      2      5\nc      0     10\n' +
      'Would change 2 of 3 counters in dry, and its total from 3 to 16. Nothing was applied.\n',
  );
  assert.equal(await tally('export', 'dry'), 'key,count\na,1\nb,2\n');
});

test('the rows of an alias and of its counter are summed', async () => {
  await tally('import', 'moved', { input: 'key,count\nold,1\nnew,1\n' });
  await tally('merge', 'moved', 'old', 'new');
  const input = 'key,count\nold,10\nnew,20\n';
  await tally('import', 'moved', { input });
  assert.equal(await tally('export', 'moved'), 'key,count\nnew,30\n');
  await tally('import', 'moved', '--add', { input });
  assert.equal(await tally('export', 'moved'), 'key,count\nnew,60\n');
});

test('--add needs no user and leaves the windows alone', async () => {
  await tally('board', 'likes', 'user_limit=1', 'windows=year');
  const time = new Date().toISOString();
  await tally('increment', 'likes', 'a', '--user', 'u', '--time', time);
  await tally('import', 'likes', '--add', { input: 'key,count\na,10\nb,5\n' });
  assert.equal(await tally('export', 'likes'), 'key,count\na,11\nb,5\n');
  const year = ['--window', 'year', '--at', time.slice(0, 10)];
  assert.equal(await tally('export', 'likes', ...year), 'key,count\na,1\n');
});

test('an interrupted --add counts once when run again, and says what it skipped', async () => {
  const counts = numberedCounts(9500);
  const words = ['import', 'resumed', fileWith(counts), '--add'];
  await interrupt(server, /"rows"/, 3, ...words);
  assert.ok((await tally.json('board', 'resumed')).size < 9500);

  const again = await tally.start(...words).done;
  assert.match(again.stderr, /Skipped \d000 counters .* --id/);
  assert.equal(await tally('export', 'resumed'), counts);

  await tally(...words, '--id', 'on-purpose');
  assert.equal(await tally('export', 'resumed'), numberedCounts(9500, (index) => 2 * (index + 1)));
});

test('--add outlasts lost replies', async () => {
  let chunks = 0;
  const lossy = await startProxy(server, ({ path, reply }) =>
    path.endsWith('/import') && ++chunks % 3 === 1 ? null : reply,
  );
  await clientOf(lossy)('import', 'lossy', '--add', { input: numberedCounts(4000) });
  assert.equal(await tally('export', 'lossy'), numberedCounts(4000));
});

test('export then import gives back every key, title and count', async () => {
  const keys = ['=1+1', "'=1", '-', '@a', ' a ', 'a,"b"', 'a;b', '#', 'Total', '{"a":1}', 'key'];
  const long = Array.from({ length: 700 }, (_, index) => `${index}`.padEnd(1000, '"'));
  const line = (key) => `${JSON.stringify({ key, count: -3, title: key })}\n`;
  const input = `${[...keys, ...long].map(line).join('')}{"key":"z","count":9007199254740993}\n`;
  await tally('import', 'source', { input });
  const lines = await tally('export', 'source', '--format', 'jsonl');
  assert.deepEqual(lines.split('\n').sort(), input.split('\n').sort());

  const csv = await tally('export', 'source', '--titles');
  assert.doesNotMatch(csv, /^"?[=+@-]/m);
  for (let run = 0; run < 2; run++) await tally('import', 'copy', { input: csv });
  assert.equal(await tally('export', 'copy', '--format', 'jsonl'), lines);
  assert.equal(await tally('export', 'copy', '--prefix', 'a;'), 'key,count\n"a;b",-3\n');
});

test('an export that cannot be written fails', async () => {
  await tally('increment', 'small', 'k');
  const { status, stderr } = spawnSync(binary, ['export', 'small', '--url', server.url], {
    env: environment({ TALLY_TOKEN: server.token }),
    stdio: ['ignore', openSync('/dev/full', 'w'), 'pipe'],
  });
  assert.match(String(stderr), /No space left/);
  assert.equal(status, 1);
});

test('the import route refuses a bad chunk whole', async () => {
  for (const [body, message] of [
    [{ rows: [['a', 1], ['b', 1.5]] }, /whole count/],
    [{ rows: [['a', 1], ['', 1]] }, /key/],
    [{ rows: [['a', 1]], mode: 'add' }, /mode/],
    [{ rows: [['a', 1]], add: 'yes' }, /add must be/],
    [{ rows: Array(1001).fill(['a', 1]) }, /1000 rows/],
  ]) {
    const { status, json } = await server.request('POST', '/v1/boards/raw/import', body);
    assert.equal(status, 400);
    assert.match(json.error.message, message);
  }
  assert.equal((await server.request('GET', '/v1/boards/raw')).status, 404);
});
