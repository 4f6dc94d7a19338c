// Who may do what, and whose hits count.
import assert from 'node:assert/strict';
import { readFileSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { eventually, startServer } from '../support/server.mjs';
import { asPublic, assertError, newBoard, newUser, times } from './support.mjs';

const server = await startServer({ args: ['--trusted-proxy', '127.0.0.0/8'] });
after(() => server.stop());

const open = { public: ['read', 'rank', 'increment'] };
const from = (address) => asPublic({ 'x-forwarded-for': address });

test('without a token, a private board and an unknown one look alike', async () => {
  const board = await newBoard(server);
  const texts = new Set();
  for (const path of [board.path, '/v1/boards/nowhere']) {
    for (const [method, route, body] of [
      ['GET', '/counts?key=a'],
      ['GET', '/top'],
      ['GET', '/rank?key=a&window=7d'],
      ['GET', '/badge.svg'],
      ['POST', '/increment', { key: 'a' }],
      ['PATCH', '', open],
    ]) {
      const reply = await server.request(method, path + route, body, asPublic());
      assertError(reply, 401, 'unauthorized');
      texts.add(reply.text);
    }
  }
  assert.equal(texts.size, 1);
});

test('each public right opens its own calls and no others', async () => {
  const calls = {
    read: ['GET counts', 'GET badge.svg'],
    rank: ['GET top', 'GET rank?key=a', 'GET history'],
    increment: ['POST increment', 'POST undo'],
    never: ['POST set', 'POST delete', 'GET counters', 'GET ignored', 'POST import'],
  };
  for (const right of ['read', 'rank', 'increment']) {
    const board = await newBoard(server, { public: [right], windows: ['day'], user_limit: 1 });
    for (const call of Object.values(calls).flat()) {
      const [method, route] = call.split(' ');
      const user = calls.increment.includes(call) ? newUser() : undefined;
      const body = method === 'POST' ? { key: 'a', user } : undefined;
      const { status } = await server.request(method, `${board.path}/${route}`, body, asPublic());
      assert.equal(status, calls[right].includes(call) ? 200 : 401, `${call} with ${right}`);
    }
  }
  for (const path of ['/metrics', '/v1/boards', '/v1/tokens', '/v1/backup']) {
    assertError(await server.request('GET', path, undefined, asPublic()), 401, 'unauthorized');
  }
});

test('a wrong token is refused even where none is needed', async () => {
  const board = await newBoard(server, open);
  const read = (authorization) => board.tryGet('counts', {}, asPublic({ authorization }));
  for (const field of ['Bearer wrong', 'Bearer', server.token]) {
    assertError(await read(field), 401, 'unauthorized');
  }
  assert.equal((await read('Basic dXNlcjpwYXNz')).status, 200);
  assert.equal((await read(`bearer  ${server.token}`)).status, 200);
});

test('a named token has its rights and no more, until it is revoked', async () => {
  const [own, other] = await times(2, () => newBoard(server));
  const rights = { [own.name]: ['read', 'increment'] };
  const { token } = await server.call('POST', '/v1/tokens', { name: 'app', rights });
  assert.deepEqual(await server.call('GET', '/v1/tokens'), { tokens: [{ name: 'app', rights }] });
  assert.equal((await own.post('increment', { key: 'a', by: 5 }, { token })).count, 5);
  const { boards } = await server.call('GET', '/v1/boards', undefined, { token });
  assert.deepEqual(
    boards.map(({ name }) => name),
    [own.name],
  );
  for (const reply of [
    await own.tryPost('set', { key: 'a', count: 0 }, { token }),
    await other.tryGet('counts', {}, { token }),
    await server.request('POST', '/v1/tokens', { name: 'more', rights }, { token }),
    await server.request('GET', '/metrics', undefined, { token }),
  ]) {
    assertError(reply, 403, 'forbidden');
  }
  await server.call('DELETE', '/v1/tokens/app');
  assertError(await own.tryGet('counts', {}, { token }), 401, 'unauthorized');
});

test('the public adds 1, now, from the listed origins', async () => {
  const board = await newBoard(server, { ...open, origins: ['https://example.com'] });
  const hit = (body, origin) =>
    board.tryPost('increment', { key: 'a', ...body }, asPublic(origin && { origin }));
  for (const body of [{ by: 2 }, { by: 0 }, { by: -1 }, { time: '2026-10-24T12:00:00Z' }]) {
    assertError(await hit(body, 'https://example.com'), 403, 'forbidden');
  }
  for (const origin of [undefined, 'https://example.com.test', 'null']) {
    assertError(await hit({}, origin), 403, 'forbidden', /Origin/);
  }
  assert.equal((await hit({}, 'https://example.com')).json.count, 1);
});

test('15 browsers behind one address are 15 users, whom only a token can name', async () => {
  const board = await newBoard(server, { ...open, user_limit: 1 });
  const users = Array.from({ length: 15 }, newUser);
  await times(30, (i) => board.post('increment', { key: 'a', user: users[i % 15] }, asPublic()));
  assert.equal(await board.count('a'), 15);
  assertError(
    await board.tryPost('increment', { key: 'a', user: 'u' }, asPublic()),
    400,
    'invalid',
  );

  const member = newUser();
  await board.post('increment', { key: 'a', user: member });
  for (const user of [member, `public:${users[0]}`]) {
    assert.equal((await board.post('undo', { key: 'a', user }, asPublic())).applied, 0);
  }
  assert.equal((await board.post('undo', { key: 'a', user: `public:${users[0]}` })).applied, -1);
});

test('crawlers, prefetches and HEAD add nothing, and the owner sees why', async () => {
  const board = await newBoard(server, open);
  const crawler = { 'user-agent': 'Mozilla/5.0 (compatible; Googlebot/2.1)' };
  const ignored = [
    ['bot', crawler],
    ['prefetch', { 'sec-purpose': 'prefetch;prerender' }],
    ['prefetch', { purpose: 'prefetch' }],
  ];
  for (const [reason, headers] of ignored) {
    const reply = await board.post('increment', { key: 'a' }, asPublic(headers));
    assert.deepEqual(reply, { key: 'a', count: 0, applied: 0, reason });
  }
  const badge = `${board.path}/badge.svg?key=a&increment=true`;
  const head = await server.request('HEAD', badge, undefined, asPublic());
  assert.equal(head.headers.get('tally-reason'), 'prefetch');
  assert.equal((await server.call('GET', board.path)).size, 0);
  assert.deepEqual(
    (await board.get('ignored')).ignored.map(({ reason }) => reason),
    ['prefetch', 'prefetch', 'prefetch', 'bot'],
  );
  await server.request('GET', badge, undefined, asPublic());
  assert.equal((await board.post('increment', { key: 'a' }, { headers: crawler })).count, 2);
});

test('the rate limit is by visitor, as a trusted proxy reports it', async () => {
  const board = await newBoard(server, { ...open, public_rate: 3 });
  const hit = (address) => board.tryPost('increment', { key: 'a' }, from(address));
  for (const [spellings, neighbour] of [
    [['192.0.2.1', '198.51.100.9, 192.0.2.1', '192.0.2.1:4711, 127.0.0.2'], '192.0.2.2'],
    [['2001:db8::1', '2001:db8::2', '[2001:db8::ffff:3]:443'], '2001:db8:0:1::1'],
  ]) {
    for (const address of spellings) assert.equal((await hit(address)).status, 200);
    const refused = await hit(spellings[0]);
    assertError(refused, 429, 'rate_limited');
    assert.match(refused.headers.get('retry-after'), /^\d+$/);
    assert.equal(refused.headers.get('access-control-expose-headers'), 'Retry-After');
    assert.equal((await hit(neighbour)).status, 200);
  }
  const increments = Array(4).fill({ board: board.name, key: 'a' });
  const batch = await server.request('POST', '/v1/batch', { increments }, from('192.0.2.3'));
  assertError(batch, 429, 'rate_limited');
  assert.equal((await board.post('increment', { key: 'a' })).count, 9);
});

test('X-Forwarded-For from anyone else is ignored, with one hint', async (context) => {
  const direct = await startServer();
  context.after(() => direct.stop());
  const board = await newBoard(direct, { ...open, public_rate: 3 });
  await times(10, (i) => board.tryPost('increment', { key: 'a' }, from(`192.0.2.${i}`)));
  assert.equal(await board.count('a'), 3);
  await eventually(() => assert.equal(direct.log.match(/--trusted-proxy 127\.0\.0\.1/g).length, 1));
  await assert.rejects(startServer({ args: ['--trusted-proxy', '10.0.0.0/33'] }), /CIDR/);
});

test('public reads and new keys are limited too', async () => {
  const board = await newBoard(server, { ...open, public_rate: 200 });
  const keys = Array(99).fill(['key', 'a']);
  const reads = await times(21, () => board.tryGet('counts', keys, asPublic()));
  assert.equal(reads.filter(({ status }) => status === 429).length, 1);
  await times(160, (i) => board.tryPost('increment', { key: `k${i}` }, asPublic()));
  assert.equal((await server.call('GET', board.path)).size, 150);
});

test('past the quota or outside the pattern the public creates no key, and old ones count', async () => {
  const settings = { public_max_keys: 100, public_key_pattern: 'k\\d+', public_rate: 100_000 };
  const board = await newBoard(server, { ...open, ...settings });
  await board.fill({ old: 7 });
  const hit = (key) => board.tryPost('increment', { key }, asPublic());
  assertError(await hit('xk1'), 403, 'forbidden', /public_key_pattern/);
  for (let round = 0; round < 10; round++) await times(100, (i) => hit(`k${100 * round + i}`));
  assertError(await hit('k1000'), 429, 'too_many_keys');
  assert.equal((await hit('old')).json.count, 8);
  assert.equal((await server.call('GET', board.path)).size, 100);
});

test('any page may read a reply or an error, and gets no cookie', async () => {
  const board = await newBoard(server, open);
  const page = asPublic({ origin: 'https://example.com' });
  const preflight = await server.request('OPTIONS', `${board.path}/increment`, undefined, page);
  assert.equal(preflight.status, 204);
  assert.match(
    preflight.headers.get('access-control-allow-headers'),
    /Authorization, Content-Type/,
  );
  for (const { headers } of [
    preflight,
    await board.tryPost('increment', { key: 'a' }, page),
    await board.tryPost('increment', ' '.repeat(2 ** 20 + 1), page),
    await board.tryPost('set', { key: 'a', count: 1 }, page),
  ]) {
    assert.equal(headers.get('access-control-allow-origin'), '*');
    assert.equal(headers.get('cache-control'), 'no-store');
    assert.equal(headers.get('set-cookie'), null);
  }
});

test('neither the store nor the log holds an address, a user or a token', async () => {
  const board = await newBoard(server, { ...open, user_limit: 1 });
  const [user, address] = [newUser(), '203.0.113.77'];
  await board.post('increment', { key: 'a-key-to-find', user }, from(address));
  const { token } = await server.call('POST', '/v1/tokens', {
    name: 't',
    rights: { '*': ['read'] },
  });
  const files = readdirSync(server.store, { recursive: true, withFileTypes: true })
    .filter((entry) => entry.isFile())
    .map((entry) => readFileSync(join(entry.parentPath, entry.name), 'latin1'));
  const kept = [...files, server.log].join();
  assert.ok(kept.includes('a-key-to-find'));
  for (const secret of [user, address, token, server.token]) assert.ok(!kept.includes(secret));
});
