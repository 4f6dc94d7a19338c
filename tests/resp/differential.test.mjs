// The same random commands go to Tally and to a real Redis, and must get the same bytes back.
// What docs/redis.md lists as different is left out.
import assert from 'node:assert/strict';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { after, before, test } from 'node:test';
import { freePort } from '../../bench/support/processes.mjs';
import { adminToken, atExit, eventually, soak, temporaryDirectory } from '../support/server.mjs';
import { encode, openWire, startWithRedis } from './wire.mjs';

const seed = Number(process.env.TALLY_SEED ?? Math.floor(Math.random() * 2 ** 31));
const PIPELINES = soak ? 30_000 : 300;

let state = seed;
function below(bound) {
  state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
  return Math.floor((state / 2 ** 32) * bound);
}
const pick = (...choices) => choices[below(choices.length)];
const some = (most, make) => Array.from({ length: 1 + below(most) }, make).flat();
const maybe = (...words) => words.filter(() => below(4) === 0);
const rarely = (odd, usual) => (below(25) === 0 ? odd : usual);

const key = () => pick('k1', 'k2', 'k3', 'page/4', '猫 5');
const board = () => pick('likes', 'likes', 'views', 'a.b:c');
const member = () =>
  pick('a', 'b', 'ab', 'B', '..', '__x__', 'é', '猫', '😀', 'x'.repeat(1000), `m${below(40)}`);
const amount = () => pick(1, 1, 1, 0, -1, below(7) - 3, below(2e9) - 1e9);
const integer = () => rarely(pick('x', '', '1.0', '+1', '01', '9223372036854775808'), amount());
const score = () => rarely(pick('x', '', '1x', 'nan'), rarely(pick('2.0', '1e3', '+4'), amount()));
const index = () => rarely(pick('x', '9223372036854775807', -1000, 1000), below(16) - 8);
const name = () => pick(key(), key(), board(), 'nothing');

const writes = [
  () => [pick('INCR', 'decr'), key()],
  () => [pick('INCRBY', 'DecrBy'), key(), integer()],
  () => ['SET', key(), amount(), ...maybe('NX', 'xx', 'GET', 'KEEPTTL'), ...rarely(['what'], [])],
  ...Array(5).fill(() => ['ZINCRBY', board(), score(), member()]),
  () => ['ZADD', board(), ...some(8, () => [score(), member()]), ...rarely([1], [])],
  () => [
    'ZADD',
    board(),
    ...maybe('NX', 'XX', 'gt', 'LT', 'CH'),
    ...some(3, () => [score(), member()]),
  ],
  () => ['ZADD', board(), 'INCR', ...some(2, () => [score(), member()])],
  () => ['ZREM', board(), ...some(3, member)],
  () => ['DEL', ...some(2, () => (below(3) === 0 ? name() : key()))],
];
const pointReads = [
  () => ['GET', key()],
  () => ['MGET', ...some(4, key)],
  () => ['EXISTS', ...some(4, name)],
  () => ['ZSCORE', board(), member()],
  () => ['ZMSCORE', board(), ...some(4, member)],
  () => ['ZCARD', board()],
  () => pick(['PING'], ['PING', 'a'], ['PING', 'a', 'b'], ['ECHO', member()], ['SELECT', 0]),
  () => pick(['CLIENT', 'SETNAME', pick('app', '', 'a b')], ['CLIENT', 'GETNAME']),
];
const queries = [
  () => [pick('ZRANK', 'ZREVRANK'), board(), member()],
  () => ['ZRANGE', board(), index(), index(), ...maybe('REV', 'WITHSCORES', 'withscores')],
  () => ['ZREVRANGE', board(), index(), index(), ...maybe('WITHSCORES'), ...rarely(['REV'], [])],
  () => ['ZRANGE', board(), 0, -1, 'WITHSCORES'],
];
const refused = [
  () => ['NOPE', ...maybe('a', member(), member())],
  () => [pick('INCR', 'GET', 'ZINCRBY', 'ZADD', 'DEL', 'ZRANGE', 'ZMSCORE', 'ECHO')],
];

const one = (...kinds) => pick(...kinds.flat())();
const several = (most, ...kinds) => some(most, () => [rarely(one(refused), one(...kinds))]);

// Ranking reads come last, since in Tally they see all the writes of their transaction.
const transaction = () => [
  ['MULTI'],
  ...several(6, writes, pointReads),
  ...rarely([['MULTI']], []),
  ...several(2, queries, pointReads),
  [pick('EXEC', 'EXEC', 'EXEC', 'DISCARD')],
];
const pipeline = () =>
  some(6, () =>
    below(4) === 0
      ? transaction()
      : rarely([[pick('EXEC', 'DISCARD')]], several(8, writes, pointReads, queries)),
  );

let tally;
let redis;
before(async () => {
  tally = await startWithRedis();
  const redisPort = await freePort();
  const child = spawn('redis-server', [
    ...['--bind', '127.0.0.1', '--port', `${redisPort}`, '--requirepass', adminToken],
    ...['--dir', temporaryDirectory(), '--save', '', '--logfile', 'log'],
  ]);
  atExit(() => child.kill('SIGKILL'));
  await once(child, 'spawn');
  redis = { redisPort, token: adminToken, child };
});
after(async () => {
  redis.child.kill('SIGKILL');
  await tally.stop();
});

for (const protocol of [2, 3]) {
  test(`RESP${protocol} replies are Redis's, with TALLY_SEED=${seed}`, async (t) => {
    const [ours, theirs] = [await openWire(tally), await eventually(() => openWire(redis))];
    t.after(() => [ours, theirs].forEach((wire) => wire.socket.destroy()));
    for (const wire of [ours, theirs]) await wire.call('HELLO', protocol);

    for (let round = 0; round < PIPELINES; round++) {
      const commands = pipeline();
      const bytes = Buffer.from(commands.map(encode).join(''));
      const cut = below(bytes.length);
      ours.socket.write(bytes.subarray(0, cut));
      const expected = await theirs.pipeline(commands);
      ours.socket.write(bytes.subarray(cut));
      const actual = await ours.read(commands.length);
      const told = (replies) => commands.map((words, i) => `${words.join(' ')} -> ${replies[i]}`);
      assert.deepEqual(told(actual), told(expected));
    }
  });
}
