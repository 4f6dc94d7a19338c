// Boards placed on an app's own documents, seen through Google's official clients.
import assert from 'node:assert/strict';
import { test } from 'node:test';
import { eventually } from '../support/server.mjs';
import { PATIENCE_MS, boardOf, inBothModes, times } from './project.mjs';

const soon = (check) => eventually(check, PATIENCE_MS);
const likeButton = {
  document: 'contents/{key}/like/{key}',
  total_document: 'likeAll/all',
  create_documents: true,
};

inBothModes((mode, open) => {
  test('takes over a like button with its total, and ranks past a stranger', async (t) => {
    const { app, start } = await open(t);
    await app.put({
      'contents/a/like/a': { count: 40 },
      'contents/b/like/b': { count: 35, title: 'B' },
      'like/a': { count: 900 },
      'likeAll/all': { count: 75, note: 'kept' },
    });
    const server = await start();
    const likes = boardOf(server, 'likes');
    assert.equal((await likes.map(likeButton)).total, 75);
    assert.equal(await likes.add('b'), 36);
    await soon(async () =>
      assert.deepEqual(await app.get('likeAll/all'), { count: 76, note: 'kept' }),
    );

    await Promise.all(times(9, () => likes.add('b')));
    await likes.add('new');
    const ranking = [
      ['b', 45],
      ['a', 40],
      ['new', 1],
    ];
    await soon(async () =>
      assert.deepEqual(await app.top('like', 'count', 9), [['a', 900], ...ranking]),
    );
    assert.deepEqual(await likes.top(), ranking);
    assert.deepEqual(await app.get('contents/b/like/b'), { count: 45, title: 'B' });
    const { rank, items } = await server.call('GET', `${likes.path}/rank?key=a&around=1`);
    assert.deepEqual([rank, items.map((item) => item.rank)], [2, [1, 2, 3]]);
  });

  test('pages through ties in both directions without a repeat or a gap', async (t) => {
    const { app, start } = await open(t, { faults: { ragged: 0.3 } });
    const counts = { a: 9, b: 7, c: 7, d: 7, e: 4 };
    await app.put(
      Object.fromEntries(Object.entries(counts).map(([key, count]) => [`like/${key}`, { count }])),
    );
    const server = await start();
    const likes = boardOf(server, 'likes');
    await likes.map({ document: 'like/{key}' });
    const seen = [];
    for (let cursor = ''; cursor !== null;) {
      const page = await server.call(
        'GET',
        `${likes.path}/top?limit=2${cursor && `&cursor=${cursor}`}`,
      );
      seen.push(...page.items);
      cursor = page.next;
    }
    assert.deepEqual(
      seen.map(({ rank }) => rank),
      [1, 2, 2, 2, 5],
    );
    assert.deepEqual(Object.fromEntries(seen.map(({ key, count }) => [key, count])), counts);
    const middle = await server.call('GET', `${likes.path}/rank?key=${seen[2].key}&around=2`);
    assert.deepEqual(middle.items, seen);
  });

  test('two boards share a document, and leave the rest of it alone', async (t) => {
    const { app, start } = await open(t);
    await app.put({ 'Video/v': { title: 'Cats', likes: 3, stats: { shares: 1 } } });
    const server = await start();
    await boardOf(server, 'likes').map({ document: 'Video/{key}', field: 'likes' });
    await boardOf(server, 'views').map({ document: 'Video/{key}', field: 'stats.views' });
    const increments = [
      { board: 'likes', key: 'v' },
      { board: 'views', key: 'v', by: 2 },
    ];
    for (let i = 0; i < 6; i++) await server.call('POST', '/v1/batch', { increments });
    const video = { title: 'Cats', likes: 9, stats: { shares: 1, views: 12 } };
    await soon(async () => assert.deepEqual(await app.get('Video/v'), video));
    assert.deepEqual(await boardOf(server, 'views').top(), [['v', 12]]);

    const third = await server.request('PATCH', '/v1/boards/more', {
      document: 'Video/{key}',
      field: 'likes',
    });
    assert.equal(third.status, 400);
    assert.match(third.json.error.message, /board likes already owns/);

    await server.call('POST', '/v1/boards/likes/delete', { key: 'v' });
    await boardOf(server, 'views').add('v');
    await server.call('DELETE', '/v1/boards/views');
    assert.deepEqual(await app.get('Video/v'), { title: 'Cats', stats: { shares: 1, views: 13 } });
    assert.equal(await boardOf(server, 'likes').add('v'), 1);
  });

  test('a missing document or a field that is no integer fails only its own operation', async (t) => {
    const { app, start } = await open(t);
    const odd = { 'Video/text': { count: '7' }, 'Video/fraction': { count: 1.5 } };
    await app.put({ ...odd, 'Video/good': {} });
    const server = await start();
    const views = boardOf(server, 'views');
    await views.map({ document: 'Video/{key}' });
    const replies = await Promise.all(
      ['good', 'missing', 'text', 'fraction', 'good'].map((key) =>
        server.request('POST', `${views.path}/increment`, { key }),
      ),
    );
    assert.deepEqual(
      replies.map(({ status }) => status),
      [200, 404, 400, 400, 200],
    );
    assert.match(replies[1].json.error.message, /create_documents/);
    assert.match(replies[2].json.error.message, /count of .Video\/text. is not an integer/);
    assert.equal(await app.get('Video/missing'), undefined);
    for (const [path, data] of Object.entries(odd)) assert.deepEqual(await app.get(path), data);
    await soon(async () => assert.deepEqual(await views.top(), [['good', 2]]));
    assert.equal((await server.call('GET', `${views.path}/rank?key=good`)).rank, 1);
  });

  test('a key fills one path segment, whatever it holds', async (t) => {
    const { app, start } = await open(t);
    await app.put({ 'like/a/secret/b': { count: 5 } });
    const likes = boardOf(await start(), 'likes');
    await likes.map({ document: 'like/{key}', create_documents: true });
    const keys = ['a/secret/b', '..', '__x__', 'a b?#%', '猫:runQuery', 'a%2Fb', 'a/b', '~a%2Fb'];
    for (const [index, key] of keys.entries()) {
      assert.equal(await likes.add(key, 10 - index), 10 - index);
      assert.equal(await likes.count(key), 10 - index);
    }
    assert.deepEqual(await app.get('like/a/secret/b'), { count: 5 });
    assert.deepEqual(
      (await likes.top()).map(([key]) => key),
      keys,
    );
  });

  test('refuses a malformed placement, and a total over a field of another type', async (t) => {
    const { app, start } = await open(t);
    await app.put({ 'site/about': { count: 'many' } });
    const server = await start();
    for (const [settings, message] of [
      [{ document: 'a/b/{key}' }, /pairs of a collection and an id/],
      [{ document: 'a/x-{key}' }, /whole id/],
      [{ document: 'a/{key}', field: 'num_shards' }, /reserved/],
      [{ total_document: 'a/{key}' }, /without \{key\}/],
      [{ total_document: 'site/about' }, /not an integer/],
    ]) {
      const reply = await server.request('PATCH', '/v1/boards/likes', settings);
      assert.equal(reply.status, 400, reply.text);
      assert.match(reply.json.error.message, message);
    }
    assert.deepEqual((await server.call('GET', '/v1/boards')).boards, []);
    assert.deepEqual(await app.get('site/about'), { count: 'many' });
  });

  test('imports one document that maps keys to counts, twice', async (t) => {
    const { app, start, store, tally } = await open(t);
    await app.put({ 'stats/site': { owner: 'me', views: { '/a.html': 3, b: 4 } } });
    const server = await start();
    const from = `${store}?layout=map&document=stats/site`;
    const refused = await tally(server, 'import', 'views', '--from', from);
    assert.notEqual(refused.code, 0);
    assert.match(refused.stderr, /owner .* is not an integer/);
    for (let run = 0; run < 2; run++) {
      const { code, stderr } = await tally(
        server,
        'import',
        'views',
        '--from',
        `${from}&field=views`,
      );
      assert.equal(code, 0, stderr);
      assert.deepEqual(await boardOf(server, 'views').top(), [
        ['b', 4],
        ['/a.html', 3],
      ]);
    }
  });

  test('prints the indexes that the boards need', async (t) => {
    const { start, tally } = await open(t);
    const server = await start();
    await boardOf(server, 'likes').map(likeButton);
    await boardOf(server, 'views').map({ document: 'Channel/main/Video/{key}', field: 'views' });
    const { stdout, stderr } = await tally(server, 'indexes', '--store', mode);
    assert.equal(stderr, '');
    if (mode === 'datastore') {
      assert.match(
        stdout,
        /kind: "Video"\n {2}ancestor: yes\n {2}properties:\n {2}- name: "views"\n {4}direction: desc/,
      );
    } else {
      const overrides = JSON.parse(stdout).fieldOverrides;
      assert.deepEqual(
        overrides.map((item) => [item.collectionGroup, item.fieldPath]),
        [['like', 'count']],
      );
    }
  });

  (mode === 'firestore' ? firestoreLayouts : datastoreLayouts)(open);
});

function firestoreLayouts(open) {
  const sumOf = ({ docs }) => docs.reduce((sum, shard) => sum + shard.get('count'), 0);

  test("an app that listens to Firebase's documented shards keeps working", async (t) => {
    const { app, start, tally } = await open(t);
    const { FieldValue } = await import('@google-cloud/firestore');
    const shards = Object.fromEntries(times(10, (i) => [`counters/a/shards/${i}`, { count: i }]));
    await app.put({ 'counters/a': { num_shards: 10 }, ...shards });
    const collection = app.client.collection('counters/a/shards');
    let heard;
    const stopListening = collection.onSnapshot((snapshot) => (heard = sumOf(snapshot)));
    try {
      const server = await start();
      const counters = boardOf(server, 'counters');
      assert.equal((await counters.map({ document: 'counters/{key}' })).total, 45);
      assert.deepEqual(await app.get('counters/a'), { num_shards: 10, count: 45 });
      for (let i = 0; i < 5; i++) await counters.add('a');
      await soon(() => assert.equal(heard, 50));

      // An old version of the app.
      await collection.doc('9').update({ count: FieldValue.increment(100) });
      assert.equal(await counters.add('a'), 151);
      await soon(async () => assert.equal((await app.get('counters/a')).count, 151));
      const traffic = (async () => {
        for (let i = 0; i < 20; i++) await counters.add('a');
      })();
      for (let run = 0; run < 2; run++)
        assert.equal((await tally(server, 'recount', 'counters')).code, 0);
      await traffic;
      await soon(async () => assert.equal(await counters.total(), 171));

      await server.call('POST', `${counters.path}/set`, { key: 'a', count: 0 });
      await soon(() => assert.equal(heard, 0));
      assert.ok((await collection.get()).size >= 10);
      assert.deepEqual(await app.get('counters/a'), { num_shards: 10, count: 0 });
      assert.equal(await counters.total(), 0);
    } finally {
      stopListening();
    }
  });

  test("takes over the counter extension's layout, elsewhere or in place, twice", async (t) => {
    const { app, start, store, tally } = await open(t);
    const updates = [
      { _id_: 'x', _data_: { visits: 4 } },
      { _id_: 'y', _data_: { visits: -1, other: 9 } },
    ];
    await app.put({
      'pages/home': { visits: 10 },
      'pages/home/_counter_shards_/1b9d6bcd': { visits: 2 },
      'pages/home/_counter_shards_/\t\t\t1b': { _updates_: updates },
      'pages/new/_counter_shards_/7c9e6679': { visits: 1 },
      'pages/about': { visits: 5 },
    });
    const server = await start();
    const from = `${store}?layout=extension&document=pages/{key}&field=visits`;
    const importInto = async (board, home) => {
      const { code, stderr } = await tally(server, 'import', board, '--from', from);
      assert.equal(code, 0, stderr);
      assert.deepEqual(await boardOf(server, board).top(), [
        ['home', home],
        ['about', 5],
        ['new', 1],
      ]);
      assert.equal(await boardOf(server, board).total(), home + 6);
    };
    await importInto('copy', 15);
    await importInto('copy', 15);
    const visits = boardOf(server, 'visits');
    await visits.map({ document: 'pages/{key}', field: 'visits', create_documents: true });
    await importInto('visits', 15);
    await visits.add('home');
    await importInto('visits', 16);
    assert.deepEqual(await app.get('pages/home'), { visits: 16 });
  });
}

function datastoreLayouts(open) {
  test('counts on numeric ids under an ancestor in a namespace, keeping index flags', async (t) => {
    const { app, start, host, id } = await open(t);
    const path = 'prod:Channel/main/Video/#42';
    const data = { script: 'long '.repeat(400), title: 'Cats', plays: 5 };
    await app.client.save({ key: app.key(path), data, excludeFromIndexes: ['script', 'plays'] });
    await app.put({
      'Channel/main/Video/#42': { plays: 1 },
      'prod:Channel/other/Video/#42': { plays: 2 },
    });
    const server = await start();
    const plays = boardOf(server, 'plays');
    await plays.map({ document: 'Channel/main/Video/{key:int}?namespace=prod', field: 'plays' });
    assert.deepEqual(await plays.top(), [['42', 5]]);
    for (let i = 0; i < 4; i++) await plays.add('42');
    await soon(async () => assert.deepEqual(await app.get(path), { ...data, plays: 9 }));
    assert.equal(
      (await server.request('POST', `${plays.path}/increment`, { key: '042' })).status,
      400,
    );

    const key = {
      partitionId: { namespaceId: 'prod' },
      path: [
        { kind: 'Channel', name: 'main' },
        { kind: 'Video', id: '42' },
      ],
    };
    const lookup = await fetch(`http://${host}/v1/projects/${id}:lookup`, {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ keys: [key] }),
    });
    const { properties } = (await lookup.json()).found[0].entity;
    const unindexed = Object.keys(properties).filter((name) => properties[name].excludeFromIndexes);
    assert.deepEqual(unindexed, ['script']);
  });

  test("the store's namespace holds its own entities and, by default, the app's", async (t) => {
    const { app, start, store } = await open(t);
    const likes = boardOf(await start({ store: `${store}?namespace=blog` }), 'likes');
    await likes.map({ document: 'Post/{key}', create_documents: true });
    await likes.add('a');
    assert.deepEqual(await app.get('blog:Post/a'), { count: 1 });
    assert.deepEqual((await (await start()).call('GET', '/v1/boards')).boards, []);
  });

  test("takes over the mish library's shards in place, twice", async (t) => {
    const { app, start, store, tally } = await open(t);
    await app.put({
      'Video/a.b': { views: 3, title: 'late copy' },
      'Video/c': { views: 1 },
      'distributed_counter/1': { key: 'Video.a.b', properties: { views: 4, likes: 9 } },
      'distributed_counter/2': { key: 'Video.a.b', properties: { views: 2 } },
      'distributed_counter/3': { key: 'Video.c', properties: { views: 1 } },
      'distributed_counter/4': { key: 'Song.c', properties: { views: 50 } },
    });
    const server = await start();
    const views = boardOf(server, 'views');
    await views.map({ document: 'Video/{key}', field: 'views' });
    for (let run = 0; run < 2; run++) {
      const from = `${store}?layout=mish&document=Video/{key}&field=views`;
      const { code, stderr } = await tally(server, 'import', 'views', '--from', from);
      assert.equal(code, 0, stderr);
      assert.deepEqual(await app.get('Video/a.b'), { views: 6, title: 'late copy' });
      assert.equal(await views.total(), 7);
    }
  });
}
