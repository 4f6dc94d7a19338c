// Bad input gets the documented error with its cause, and changes nothing.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startServer } from '../support/server.mjs';
import { asPublic, assertError, newBoard } from './support.mjs';

const server = await startServer();
after(() => server.stop());
const board = await newBoard(server, { public: ['read', 'rank', 'increment'], windows: ['day'] });
await board.fill({ a: 7 });

async function assertUnchanged() {
  const { total, size } = await server.call('GET', board.path);
  assert.deepEqual([total, size, await board.count('a')], [7, 1, 7]);
}

const badBodies = {
  'no body': ['', /empty/],
  'cut-off JSON': ['{"key":"a"', /not valid JSON/],
  'a form': ['key=a', /not valid JSON/],
  'text after the JSON': ['{"key":"a"}{"key":"a"}', /not valid JSON/],
  'an array': ['[{"key":"a"}]', /must be a JSON object/],
  'invalid UTF-8': [Buffer.from('{"key":"\xff"}', 'latin1'), /UTF-8/],
  'half a surrogate pair': ['{"key":"\\ud800"}', /not valid JSON/],
  'deep nesting': [`{"key":${'['.repeat(100_000)}`, /nested/],
  'a fraction': ['{"key":"a","by":1.5}', /"by".*fraction/],
  'a number in a string': ['{"key":"a","by":"1"}', /"by" must be an integer/],
  'null for a number': ['{"key":"a","by":null}', /"by" must be an integer/],
  'a number past 2^63': ['{"key":"a","by":9223372036854775808}', /"by".*64-bit/],
  'a number below -2^63': ['{"key":"a","by":-9223372036854775809}', /"by".*64-bit/],
  'a number for a key': ['{"key":1}', /"key" must be a string/],
  'a repeated field': ['{"key":"a","key":"b"}', /"key".*more than once/],
  'a misspelt field': ['{"kye":"a"}', /"kye" is unknown/],
  'an empty key': ['{"key":""}', /key.*empty/],
  'a control character': ['{"key":"a\\u0000"}', /control character/],
  'a long key': [{ key: 'é'.repeat(501) }, /1002 bytes/],
  'a long id': [{ key: 'a', id: 'i'.repeat(201) }, /id.*200/],
  'an empty user': [{ key: 'a', user: '' }, /user.*empty/],
  'a time without a zone': [{ key: 'a', time: '2026-10-24 12:00' }, /time/],
  'taking away as a user': [{ key: 'a', user: 'u', by: -1 }, /at least 1/],
};
for (const [name, [body, cause]] of Object.entries(badBodies)) {
  test(`an increment with ${name} is refused`, async () => {
    assertError(await board.tryPost('increment', body), 400, 'invalid', cause);
    await assertUnchanged();
  });
}

const badQueries = {
  'counts?keys=a': /"keys" is unknown/,
  'counts?key=100%': /percent-encoded/,
  'counts?key=%ff': /UTF-8/,
  'counts?%ff=a': /unknown/,
  'counts?key=a&window=week': /does not keep/,
  'counts?key=a&window=32d': /32d/,
  'top?limit=0': /limit/,
  'top?limit=-1': /limit/,
  'top?limit=1001': /limit/,
  'top?limit=ten': /"limit" must be an integer/,
  'top?limit=1&limit=2': /more than once/,
  'top?cursor=nonsense': /cursor/,
  'top?at=2026-10-24': /window/,
  'top?window=day&at=2026-02-30': /at/,
  rank: /"key" is required/,
  'rank?key=a&around=500': /around/,
  'history?from=2026-10-24&to=2026-10-23': /from/,
  'badge.svg?key=a&increment=yes': /true or false/,
  'badge.svg?increment=true': /"key"/,
  'badge.svg?key=a&increment=true&label=%00': /label/,
};
for (const [query, cause] of Object.entries(badQueries)) {
  test(`GET ${query} is refused`, async () => {
    assertError(await server.request('GET', `${board.path}/${query}`), 400, 'invalid', cause);
    await assertUnchanged();
  });
}

test('a mistake in a batch is placed', async () => {
  const good = { board: board.name, key: 'a' };
  const batch = (increments) => server.request('POST', '/v1/batch', { increments });
  assertError(await batch([good, { ...good, bye: 1 }]), 400, 'invalid', /"bye" of increments\[1\]/);
  assertError(await batch([good, 'a']), 400, 'invalid', /increments\[1\].*object/);
  assertError(await batch([good, { ...good, board: '-' }]), 400, 'invalid', /\[1\].*board name/);
  assertError(await batch(good), 400, 'invalid', /array/);
  await assertUnchanged();
});

test('a write that would overflow a count or the total is refused', async () => {
  for (const key of ['a', 'b']) {
    const reply = await board.tryPost('increment', `{"key":"${key}","by":9223372036854775801}`);
    assertError(reply, 409, 'overflow');
  }
  await assertUnchanged();
});

test('lists hold 1,000 items, or 100 without a token', async () => {
  for (const [most, options] of [
    [1000, {}],
    [100, asPublic()],
  ]) {
    const items = (count) => Array(count).fill({ board: board.name, key: 'a' });
    const read = (count) => server.request('POST', '/v1/read', { counters: items(count) }, options);
    const counts = (count) => board.tryGet('counts', Array(count).fill(['key', 'a']), options);
    const top = (limit) => board.tryGet('top', { limit }, options);
    for (const ask of [read, counts, top]) {
      assert.equal((await ask(most)).status, 200);
      assertError(await ask(most + 1), 400, 'invalid', new RegExp(most));
    }
    const batch = await server.request(
      'POST',
      '/v1/batch',
      { increments: items(most + 1) },
      options,
    );
    assertError(batch, 400, 'invalid', /too many items/);
  }
  const flood = await server.request('POST', '/v1/batch', { increments: Array(300_000).fill(0) });
  assertError(flood, 400, 'invalid', /too many items/);
  await assertUnchanged();
});

test('a body holds 1 MiB, and the sender of a larger one sees the refusal', async () => {
  const read = (bytes) => server.request('POST', '/v1/read', '{"counters":[]}'.padEnd(bytes));
  assert.equal((await read(2 ** 20)).status, 200);
  for (const bytes of [2 ** 20 + 1, 2 ** 24]) assertError(await read(bytes), 413, 'too_large');
});

test('an unknown setting, path or method is named', async () => {
  assertError(await server.request('PATCH', board.path, { pubic: [] }), 400, 'invalid', /"pubic"/);
  assertError(await board.tryPost('increment?by=2', { key: 'a' }), 400, 'invalid', /"by"/);
  assertError(await board.tryPost('erase', { user: 'u' }), 400, 'invalid', /"keep_counts"/);
  assertError(await board.tryGet('nothing'), 404, 'not_found', /nothing/);
  const wrongMethod = await board.tryGet('increment', { key: 'a' });
  assertError(wrongMethod, 405, 'invalid', /POST/);
  assert.equal(wrongMethod.headers.get('allow'), 'POST');
  await assertUnchanged();
});

test('JSON means the same however a client writes it', async () => {
  const other = await newBoard(server);
  const bodies = [
    '\ufeff{"key":"é😀"}\r\n',
    '{ "k\\u0065y" : "\\u00e9\\ud83d\\ude00", "id": null }',
  ];
  const headers = { 'content-type': 'application/x-www-form-urlencoded' };
  for (const body of bodies) await other.post('increment', body, { headers });
  assert.equal(await other.count('é😀'), 2);
});
