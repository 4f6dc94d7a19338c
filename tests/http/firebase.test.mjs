// Firebase ID tokens, signed by a key server on loopback.
import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { newKey, startKeyServer } from '../support/google-keys.mjs';
import { startServer } from '../support/server.mjs';
import {
  assertError,
  newBoard,
  newUser,
  openStream,
  rawConnection,
  requestBytes,
  settlesAt,
} from './support.mjs';

const keys = await startKeyServer();
const args = ['--firebase-keys-url', keys.url];
const server = await startServer({ args });
after(() => Promise.all([server.stop(), keys.stop()]));

const likes = { firebase_project: 'my-app', user_limit: 1 };
const claimsOf = (aud) => ({ aud, iss: `https://securetoken.google.com/${aud}` });
const as = (sub, claims, signing) => ({
  token: keys.sign({ ...claimsOf('my-app'), sub, ...claims }, signing),
});

test('an ID token stands for its user, with the rights of the public', async () => {
  const board = await newBoard(server, likes);
  const like = async (user) => (await board.post('increment', { key: 'a' }, user)).count;
  assert.equal(await like(as('ann')), 1);
  assert.equal(await like(as('ann', { device: 'another' })), 1);
  assert.equal(await like(as('bob')), 2);
  const mine = async (...asking) => (await board.get('counts', ...asking)).counts[0].mine;
  assert.equal(await mine({ key: 'a' }, as('ann')), 1);
  assert.equal(await mine({ key: 'a', user: 'firebase:ann' }), 1);
  assert.equal((await board.post('undo', { key: 'a' }, as('ann'))).count, 1);

  const posing = { key: 'a', user: newUser() };
  assertError(await board.tryPost('undo', posing, as('ann')), 403, 'forbidden');
  assertError(await board.tryPost('increment', { key: 'a', by: 2 }, as('cy')), 403, 'forbidden');
  assertError(await board.tryPost('set', { key: 'a', count: 9 }, as('cy')), 401, 'unauthorized');
  assert.equal(keys.fetches, 1);
});

test('a token that is forged, stale or of another project is refused', async () => {
  const board = await newBoard(server, likes);
  const now = Math.floor(Date.now() / 1000);
  for (const user of [
    as('ann', {}, { key: { ...newKey(), kid: keys.keys[0].kid } }),
    as('ann', {}, { header: { alg: 'none' } }),
    as('ann', { iat: now - 7200, exp: now - 3600 }),
    as('ann', claimsOf('other-app')),
    as('ann', { iss: 'https://securetoken.google.com/other-app' }),
    as(''),
    { token: 'eyJ.not.one' },
  ]) {
    assertError(await board.tryPost('increment', { key: 'a' }, user), 401, 'unauthorized');
  }
  assert.equal(await board.count('a'), 0);
});

test('users behind one address each have their own rate limit', async () => {
  const board = await newBoard(server, { ...likes, public_rate: 1 });
  for (const name of ['ann', 'bob']) await board.post('increment', { key: 'a' }, as(name));
  assertError(await board.tryPost('undo', { key: 'a' }, as('ann')), 429, 'rate_limited');
});

test('a request does not overtake one whose token is being verified', async () => {
  const board = await newBoard(server, likes);
  const post = (route, body, user) =>
    requestBytes(server, 'POST', `${board.path}/${route}`, body, user);
  const { socket, replies } = await rawConnection(server);
  socket.write(
    post('increment', { key: 'a' }, as('dee')) + post('increment', { key: 'a', user: 'u' }),
  );
  assert.deepEqual(
    (await replies(2)).map(({ json }) => json.count),
    [1, 2],
  );
  socket.destroy();
});

test("a user's stream lasts as long as the board takes the project", async () => {
  const board = await newBoard(server, likes);
  const stream = await openStream(server, `total=${board.name}`, as('ann'));
  await board.post('increment', { key: 'a' }, as('bob'));
  await settlesAt(() => stream.last('total')?.total, 1);
  await board.configure({ firebase_project: null });
  await settlesAt(() => stream.ended, true);
});

test('while the keys cannot be had, a user is told to try again', async (context) => {
  const fresh = await startServer({ args });
  context.after(() => fresh.stop());
  keys.failing = true;
  const board = await newBoard(fresh, likes);
  assertError(await board.tryPost('increment', { key: 'a' }, as('ann')), 503, 'unavailable');
});
