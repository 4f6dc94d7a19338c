// The routes in detail. What depends on the store is in stores.test.mjs.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { startServer } from '../support/server.mjs';
import {
  assertError,
  newBoard,
  rawConnection,
  requestBytes,
  rows,
  settlesAt,
  times,
} from './support.mjs';

const server = await startServer();
after(() => server.stop());

for (const [connections, each] of [
  [1000, 1],
  [200, 500],
]) {
  const count = connections * each;
  test(`${count} concurrent increments each get a number of their own`, async () => {
    const board = await newBoard(server);
    const bytes = requestBytes(server, 'POST', `${board.path}/increment`, { key: 'hot' });
    const clients = await times(connections, () => rawConnection(server));
    for (const { socket } of clients) socket.write(bytes.repeat(each));
    const replies = (await Promise.all(clients.map((client) => client.replies(each)))).flat();
    for (const { socket } of clients) socket.destroy();
    assert.equal(new Set(replies.map(({ json }) => json.count)).size, count);
    assert.deepEqual(await board.get('counts', { key: 'hot' }), {
      counts: [{ key: 'hot', count }],
      total: count,
    });
  });
}

test('a batch is applied whole and in order, or not at all', async () => {
  const [one, two] = await times(2, () => newBoard(server));
  const item = (board, key, more) => ({ board: board.name, key, ...more });
  const increments = [
    item(one, 'a'),
    item(two, 'a', { by: 5, id: 'x' }),
    item(one, 'a', { by: -3 }),
  ];
  const { results } = await server.call('POST', '/v1/batch', { increments });
  assert.deepEqual(
    results.map(({ count }) => count),
    [1, 5, -2],
  );
  const refused = await server.request('POST', '/v1/batch', {
    increments: [item(one, 'a'), item(two, 'b', { id: 'x' })],
  });
  assertError(refused, 409, 'id_conflict', /^increments\[1\]/);
  assert.equal(await one.count('a'), -2);
});

test('one read serves a feed, and creates nothing', async () => {
  const likes = await newBoard(server, { user_limit: 1, windows: ['7d'] });
  await likes.post('increment', { key: 'a', user: 'u' });
  const board = likes.name;
  const counters = [
    { board, key: 'none' },
    { board, key: 'a', user: 'u', window: '7d' },
    { board },
  ];
  assert.deepEqual((await server.call('POST', '/v1/read', { counters })).results, [
    { board, key: 'none', count: 0 },
    { board, key: 'a', count: 1, mine: 1 },
    { board, count: 1 },
  ]);
  assert.deepEqual(await likes.get('rank', { key: 'none' }), {
    key: 'none',
    count: 0,
    rank: null,
    items: [],
  });
  assert.equal((await server.call('GET', likes.path)).size, 1);
  assertError(await server.request('GET', '/v1/boards/nowhere/counts?key=a'), 404, 'not_found');
});

test('claps are cut down to the limit', async () => {
  const board = await newBoard(server, { user_limit: 50 });
  await board.post('increment', { key: 'a', user: 'u', by: 45 });
  assert.deepEqual(await board.post('increment', { key: 'a', user: 'u', by: 10 }), {
    key: 'a',
    count: 50,
    applied: 5,
    mine: 50,
    reason: 'user_limit',
  });
  assertError(await board.tryPost('increment', { key: 'a' }), 400, 'invalid', /user/);
});

test('a limit with a period starts afresh', async () => {
  const view = (board) => board.post('increment', { key: 'a', user: 'u' });
  const hourly = await newBoard(server, { user_limit: 1, user_limit_seconds: 3600 });
  await times(3, () => view(hourly));
  assert.equal(await hourly.count('a'), 1);
  const brief = await newBoard(server, { user_limit: 1, user_limit_seconds: 1 });
  await settlesAt(async () => (await view(brief)).count, 2);
});

test('every spelling of a page is one key, on every way in', async () => {
  const board = await newBoard(server, { keys: 'url', keep_query: ['p'] });
  const spellings = {
    '/p/a': ['/p/a', '/p/a/', '/p/a/index.html', 'https://www.example.com/p/a'],
    '/猫': ['/猫', '/%E7%8C%AB'],
    '/a': ['/a?fbclid=1', '/a#top'],
    '/?p=1': ['/?p=1', '/?utm=x&p=1'],
    '/?p=2': ['/?p=2'],
  };
  for (const [normal, keys] of Object.entries(spellings)) {
    for (const key of keys) assert.equal((await board.post('increment', { key })).key, normal);
    for (const key of keys) {
      const expected = { key: normal, count: keys.length };
      assert.deepEqual((await board.get('counts', { key })).counts, [expected]);
      assert.equal((await board.get('rank', { key })).key, normal);
      assert.match((await board.tryGet('badge.svg', { key })).text, new RegExp(`>${keys.length}<`));
    }
  }
  const headers = { referer: 'https://www.example.com/p/a' };
  assertError(await board.tryPost('increment', {}, { headers }), 400, 'invalid', /"key"/);
});

test('a query takes the characters that browsers leave unencoded', async () => {
  const board = await newBoard(server);
  await board.fill({ 'a|b[0] c+d=e': 4 });
  const { counts } = await server.call('GET', `${board.path}/counts?key=a|b[0]+c%2Bd=e&`);
  assert.equal(counts[0].count, 4);
});

test('set corrects a count if it is as expected, and gives it a title', async () => {
  const board = await newBoard(server, { windows: ['day'] });
  await board.fill({ a: 5 });
  assertError(
    await board.tryPost('set', { key: 'a', count: 9, if_count: 4 }),
    409,
    'count_changed',
  );
  await board.post('set', { key: 'a', count: 9, if_count: 5, title: 'A "post"' });
  assert.deepEqual(await board.get('top'), {
    items: [{ rank: 1, key: 'a', count: 9, title: 'A "post"' }],
    next: null,
  });
  assert.equal(
    (await board.get('history')).days.reduce((sum, day) => sum + day.count, 0),
    5,
  );
  await board.post('set', { key: 'a', title: null });
  assert.deepEqual((await board.get('top')).items, [{ rank: 1, key: 'a', count: 9 }]);
});

test('a hidden key counts and is listed by key, but is not ranked', async () => {
  const board = await newBoard(server, { hidden: ['ab'] });
  await board.fill({ aa: 1, ab: 9, ac: 2, b: 3 });
  assert.deepEqual(rows((await board.get('top', { limit: 1 })).items), [[1, 'b', 3]]);
  assert.equal((await board.get('rank', { key: 'ab' })).rank, null);
  const first = await board.get('counters', { prefix: 'a', limit: 2 });
  assert.deepEqual(first.items, [
    { key: 'aa', count: 1 },
    { key: 'ab', count: 9 },
  ]);
  assert.deepEqual(await board.get('counters', { prefix: 'a', cursor: first.next }), {
    items: [{ key: 'ac', count: 2 }],
    next: null,
  });
});

test('a board is created by a write, configured, and deleted with all that it held', async () => {
  const path = '/v1/boards/site%3Aa';
  const like = () => server.call('POST', `${path}/increment`, { key: 'a', id: 'once' });
  await like();
  const { boards } = await server.call('GET', '/v1/boards');
  assert.equal(boards.find(({ name }) => name === 'site:a').total, 1);
  assert.equal((await server.call('PATCH', path, { public_rate: 5 })).settings.public_rate, 5);
  assert.equal((await server.call('PATCH', path, { public_rate: null })).settings.public_rate, 600);
  assertError(
    await server.request('PATCH', path, { keys: 'url' }),
    409,
    'setting_locked',
    /export/,
  );
  assert.deepEqual(await server.call('DELETE', path), {});
  assertError(await server.request('GET', path), 404, 'not_found');
  assert.deepEqual(await like(), { key: 'a', count: 1, applied: 1 });
});

test('a badge keeps markup as text, and is never cached', async () => {
  const board = await newBoard(server);
  const label = '</text><script>alert("x")</script>&';
  const { text, headers } = await board.tryGet('badge.svg', { key: 'a', label, increment: true });
  assert.match(text, />&lt;\/text&gt;&lt;script&gt;alert\(&quot;x&quot;\)&lt;\/script&gt;&amp;</);
  assert.doesNotMatch(text, /<script/);
  assert.match(headers.get('content-type'), /^image\/svg\+xml/);
  assert.match(headers.get('cache-control'), /no-store, no-cache/);
  assert.match((await board.tryGet('badge.svg')).text, new RegExp(`<title>${board.name}: 1<`));
});

test('files are compressed and tagged, and pages have a security policy', async () => {
  const fetchFile = (path, headers) =>
    server.request('GET', path, undefined, { token: null, headers });
  const script = await fetchFile('/tally.js?v=2');
  assert.match(script.headers.get('content-type'), /javascript/);
  assert.equal(script.headers.get('content-encoding'), 'gzip');
  assert.equal((await fetchFile('/tally.js', { 'accept-encoding': 'identity' })).text, script.text);
  const again = await fetchFile('/tally.js', { 'if-none-match': script.headers.get('etag') });
  assert.deepEqual([again.status, again.text], [304, '']);
  assert.match((await fetchFile('/')).headers.get('content-security-policy'), /default-src 'self'/);
  assertError(await fetchFile('/demo'), 404, 'not_found');
});

test('metrics are in the format of Prometheus', async () => {
  const { text } = await server.request('GET', '/metrics');
  const lines = text.trimEnd().split('\n');
  for (const line of lines) assert.match(line, /^(# (HELP|TYPE) \w+ .+|\w+(\{.+\})? [\d.e+-]+)$/);
  const types = lines.filter((line) => line.startsWith('# TYPE'));
  assert.equal(new Set(types).size, types.length);
  assert.match(text, /^tally_http_replies_total\{status="200"\} \d+$/m);
});
