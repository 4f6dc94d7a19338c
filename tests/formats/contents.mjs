// What every stored sample holds: one of each kind of record. The samples are never made again, so
// `check` may only ask for what `fill` wrote when the oldest was made.
import assert from 'node:assert/strict';

const DAY = '2026-10-24';
const time = `${DAY}T12:00:00Z`;
const PAGES = 40;
const LARGE = '9007199254740993';

const post = (server, board, action, body) =>
  server.call('POST', `/v1/boards/${board}/${action}`, body);

export async function fillFirstPart(server) {
  await server.call('PATCH', '/v1/boards/likes', {
    keys: 'url',
    user_limit: 1,
    windows: ['day', 'week', 'month', 'year'],
    timezone: 'Europe/Madrid',
    hidden: ['/secret'],
  });
  for (const [key, user] of [
    ['/old', 'ada'],
    ['/old', 'bo'],
    ['/猫', 'bo'],
    ['/secret', 'ada'],
  ]) {
    await post(server, 'likes', 'increment', { key, user, time });
  }
  const increments = Array.from({ length: PAGES }, (_, index) => ({
    board: 'views',
    key: `page/${index}`,
    by: index + 1,
  }));
  await server.call('POST', '/v1/batch', { increments });
  await post(server, 'gone', 'increment', { key: 'a' });
}

// On the embedded store, a checkpoint lies between the parts.
export async function fillSecondPart(server) {
  await post(server, 'likes', 'merge', { from: '/old', into: '/猫' });
  await post(server, 'likes', 'set', { key: '/猫', title: 'A cat' });
  await post(server, 'likes', 'increment', { key: '/猫', user: 'cy', id: 'an-id', time });
  await post(server, 'views', 'delete', { key: 'page/0' });
  await post(server, 'views', 'increment', { key: 'page/1', by: -5 });
  await post(server, 'large', 'set', `{"key":"a","count":${LARGE}}`);
  await server.call('DELETE', '/v1/boards/gone');
  const rights = { likes: ['read'] };
  return (await server.call('POST', '/v1/tokens', { name: 'app', rights })).token;
}

export async function check(server, token) {
  const get = (path, options) => server.call('GET', `/v1/boards${path}`, undefined, options);
  const { boards } = await get('');
  assert.deepEqual(boards.map(({ name }) => name).sort(), ['large', 'likes', 'views']);
  assert.match((await server.request('GET', '/v1/boards/large/top')).text, new RegExp(LARGE));

  const views = (await get('/views/top?limit=100')).items.map(({ count }) => count);
  assert.deepEqual(views, [...Array.from({ length: PAGES - 2 }, (_, i) => PAGES - i), -3]);
  assert.equal((await get('/views')).total, (PAGES * (PAGES + 1)) / 2 - 6);

  const ranking = [{ rank: 1, key: '/猫', count: 3, title: 'A cat' }];
  assert.deepEqual((await get('/likes/top', { token })).items, ranking);
  for (const window of ['day', 'week', 'month', 'year']) {
    assert.deepEqual((await get(`/likes/top?window=${window}&at=${DAY}`)).items, ranking);
  }
  assert.equal((await get('/likes')).settings.timezone, 'Europe/Madrid');

  const again = await post(server, 'likes', 'increment', { key: '/old', user: 'ada' });
  assert.deepEqual([again.key, again.count, again.reason], ['/猫', 3, 'user_limit']);
  await post(server, 'likes', 'undo', { key: '/old', user: 'ada' });
  assert.equal((await get(`/likes/counts?key=/old&window=day&at=${DAY}`)).counts[0].count, 2);
}
