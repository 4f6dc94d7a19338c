// Several servers under load and under faults. How soon the results show is in the benchmark.
import assert from 'node:assert/strict';
import { createHash, randomInt } from 'node:crypto';
import { test } from 'node:test';
import { setTimeout as sleep } from 'node:timers/promises';
import { eventually } from '../support/server.mjs';
import { PATIENCE_MS, boardOf, inBothModes, post, times } from './project.mjs';

const soon = (check) => eventually(check, PATIENCE_MS);
const placement = { document: 'like/{key}', total_document: 'likeAll/all', create_documents: true };
const INCREMENT = '/v1/boards/likes/increment';

function seededRandom(t) {
  const seed = process.env.TALLY_SEED ?? randomInt(2 ** 32);
  t.diagnostic(`TALLY_SEED=${seed}`);
  let draws = 0;
  return () => createHash('sha256').update(`${seed} ${draws++}`).digest().readUInt32BE() / 2 ** 32;
}

// Whether the board's head says that anything is owing.
async function isBusy(mode, app) {
  const head = mode === 'firestore' ? 'tally/catalog/tally_heads/likes' : 'tally_heads/likes';
  return (await app.get(head)).busy !== 0;
}
const idle = (mode, app) => soon(async () => assert.equal(await isBusy(mode, app), false));

inBothModes((mode, open) => {
  test('1,000 concurrent increments through two servers are 1,000 in the app', async (t) => {
    const { app, start } = await open(t);
    await app.put({ 'like/rival': { count: 999 } });
    const servers = await Promise.all(times(2, () => start({ paced: true })));
    await boardOf(servers[0], 'likes').map(placement);
    let heard;
    const stopListening = app.client
      .doc?.('like/a')
      .onSnapshot((like) => (heard = like.get('count')));
    try {
      const replies = await Promise.all(
        times(1000, (i) => post(servers[i % 2], INCREMENT, { key: 'a' })),
      );
      assert.deepEqual(
        replies.filter(({ status }) => status !== 200),
        [],
      );
      for (const server of servers) assert.equal(await boardOf(server, 'likes').count('a'), 1000);
      await soon(async () => {
        assert.deepEqual(await app.top('like', 'count', 2), [
          ['a', 1000],
          ['rival', 999],
        ]);
        assert.deepEqual(await app.get('likeAll/all'), { count: 1999 });
        if (stopListening) assert.equal(heard, 1000);
      });
    } finally {
      stopListening?.();
    }
  });

  test('through every fault, and with servers killed, nothing is lost or doubled', async (t) => {
    const random = seededRandom(t);
    const { app, proxy, start } = await open(t, { random });
    const servers = await Promise.all(times(2, () => start({ paced: true })));
    await boardOf(servers[0], 'likes').map(placement);
    proxy.faults = { abort: 0.3, dropReply: 0.15, late: 0.15, ragged: 0.2, writeGapMs: 1000 };

    const keyOf = (i) => (i % 10 === 0 ? 'b' : 'a');
    const sending = times(1000, async (i) => {
      await sleep(i * 4);
      const body = { key: keyOf(i), id: `request-${i}` };
      for (let tries = i; ; tries++) {
        const { status } = await post(servers[tries % 2], INCREMENT, body);
        if (status === 200) return;
        assert.ok([0, 503, 504].includes(status), `status ${status}`);
        await sleep(200);
      }
    });
    for (const index of [0, 1]) {
      await sleep(1000 + random() * 1000);
      await servers[index].stop('SIGKILL');
      servers[index] = await start({ paced: true });
    }
    await Promise.all(sending);
    await proxy.settled();

    await soon(async () => {
      assert.deepEqual(await app.top('like', 'count', 3), [
        ['a', 900],
        ['b', 100],
      ]);
      assert.deepEqual(await app.get('likeAll/all'), { count: 1000 });
    });
    assert.deepEqual(await boardOf(servers[0], 'likes').top(), [
      ['a', 900],
      ['b', 100],
    ]);
    assert.equal(await boardOf(servers[1], 'likes').count('a'), 900);
  });

  test('an increment without an id counts once however its commit is lost', async (t) => {
    const { proxy, start } = await open(t, { random: seededRandom(t) });
    const likes = boardOf(await start(), 'likes');
    await likes.map(placement);
    proxy.faults = { abort: 0.2, dropReply: 0.3, late: 0.3 };
    for (let count = 1; count <= 12; count++) assert.equal(await likes.add('a'), count);
    await proxy.settled();
    assert.equal(await likes.count('a'), 12);
  });

  test('the next server to start finishes the roll-up of one that died', async (t) => {
    const { app, proxy, start } = await open(t);
    const doomed = await start({ paced: true });
    const likes = boardOf(doomed, 'likes');
    await likes.map(placement);
    // Once the lanes are open, nothing more reaches the head.
    proxy.intercept = ({ method, body }) => {
      const commit = method === 'commit' ? JSON.stringify(body) : '';
      if (/tally_heads/.test(commit) && /\\"counted\\":false/.test(commit))
        return new Promise(() => {});
    };
    let count = 0;
    do count = await likes.add('a');
    while ((await app.get('like/a')).count === count);
    await doomed.stop('SIGKILL');
    proxy.intercept = () => {};

    await start();
    await soon(async () => assert.deepEqual(await app.get('like/a'), { count }));
    assert.deepEqual(await app.get('likeAll/all'), { count });
  });

  test('2,500 distinct keys in one burst are all ranked', async (t) => {
    const { app, proxy, start } = await open(t);
    const server = await start({ paced: true });
    await boardOf(server, 'likes').map(placement);
    proxy.take();
    const batch = (part) => times(500, (i) => ({ board: 'likes', key: `k${part * 500 + i}` }));
    await Promise.all(
      times(5, (part) => server.call('POST', '/v1/batch', { increments: batch(part) })),
    );
    await soon(async () => assert.deepEqual(await app.get('likeAll/all'), { count: 2500 }));
    assert.equal((await app.top('like', 'count', 3000)).length, 2500);
    assert.ok(proxy.bill.writes <= 2.2 * 2500, `${proxy.bill.writes} writes`);
    assert.ok(proxy.bill.reads <= 2.4 * 2500, `${proxy.bill.reads} reads`);
  });

  test("a slow batch is not failed, and so paid for twice, by its server's roll-up", async (t) => {
    const { app, proxy, start } = await open(t);
    const likes = boardOf(await start({ paced: true }), 'likes');
    await likes.map(placement);
    do await likes.add('a');
    while (!(await isBusy(mode, app)));

    let commits = 0;
    proxy.intercept = async ({ method, body }) => {
      // Long enough for the lanes to look quiet.
      if (method === 'commit' && /tortoise/.test(JSON.stringify(body))) {
        commits++;
        await sleep(3500);
      }
    };
    assert.equal(await likes.add('tortoise'), 1);
    assert.equal(commits, 1);
    proxy.intercept = () => {};
    await idle(mode, app);
  });

  test('a lone increment is cheap, an id adds a write and a read, and /metrics agrees', async (t) => {
    const { app, proxy, start } = await open(t);
    const server = await start();
    const likes = boardOf(server, 'likes');
    await likes.map(placement);
    const billed = async () => {
      const { text } = await server.request('GET', '/metrics');
      return ['reads', 'writes'].map((name) =>
        Number(text.match(new RegExp(`^tally_billed_${name}_total (\\S+)`, 'm'))[1]),
      );
    };
    const costOf = async (key, more) => {
      // Long enough for the board to be quiet and its settings to be read again.
      await sleep(1100);
      const before = await billed();
      proxy.take();
      await likes.add(key, 1, more);
      await idle(mode, app);
      const { reads, writes } = proxy.take();
      assert.deepEqual(await billed(), [before[0] + reads, before[1] + writes]);
      return { reads, writes };
    };
    const plain = await costOf('a');
    assert.ok(plain.writes <= 5 && plain.reads <= 10, JSON.stringify(plain));
    assert.deepEqual(await costOf('b', { id: 'r1' }), {
      reads: plain.reads + 1,
      writes: plain.writes + 1,
    });
  });

  test("streams show another server's counts without reading quiet keys again", async (t) => {
    const { proxy, start } = await open(t);
    const [writer, watcher] = await Promise.all(times(2, () => start()));
    const likes = boardOf(writer, 'likes');
    await likes.add('a');
    const topics = ['a', ...times(60, (i) => `quiet${i}`)].map((key) => `counter=likes/${key}`);
    const stream = await fetch(`${watcher.url}/v1/events?${topics.join('&')}&total=likes`, {
      headers: { authorization: `Bearer ${watcher.token}` },
    });
    let events = '';
    const decoder = new TextDecoder();
    const write = (chunk) => void (events += decoder.decode(chunk));
    stream.body.pipeTo(new WritableStream({ write })).catch(() => {});
    const addAndSee = async () => {
      const count = await likes.add('a');
      await soon(() =>
        assert.ok(
          events.includes(`"key":"a","count":${count}`) && events.includes(`"total":${count}`),
        ),
      );
    };
    // The first poll may still find the board's creation.
    await addAndSee();
    await addAndSee();
    proxy.take();
    await addAndSee();
    assert.ok(proxy.bill.reads < 60, `${proxy.bill.reads} reads`);
  });
});
