// Keeps the page's elements supplied, with one read and one stream however many there are. Whatever
// changes (an element, an attribute, the URL, visibility), sync() works out what to do.
import { readCounts, readRanking, write, type Query, type Source } from './source';
import { follow, topicOf, type Listener } from './stream';

// Gives the shared source for a query. `personal` reads `mine` too; `visit` counts this page view.
export type Use = (query: Query, personal?: boolean, visit?: boolean) => Source;

export interface View {
  source?: Source;
  bind(use: Use): void;
  draw(): void;
}

export const views = new Set<View>();
let sources = new Map<string, Source>();
let path = '';
const counted = new Set<string>(); // The counters that this page view has added to.
let failures = 0;
let syncTimer = 0;
let retryTimer = 0;

export const draw = () => views.forEach((view) => view.draw());
const unseen = () => document.hidden || document.prerendering;

const listener: Listener = {
  hear(topic, count, items) {
    failures = 0;
    for (const source of sources.values()) {
      if (topicOf(source) != topic) continue;
      source.count = count;
      source.items = items;
      source.heard = true;
      for (const view of views) if (view.source == source) view.draw();
    }
  },
  lost(crowded) {
    follow([], listener);
    clearTimeout(retryTimer);
    const delay = crowded ? 2000 : Math.min(15_000, 500 * 1.4 ** failures++);
    // The jitter keeps a site's visitors from all coming back in the same moment.
    retryTimer = setTimeout(refresh, delay * (1 + Math.random()));
  },
  reread() {
    for (const source of sources.values()) source.fresh = false;
    syncSoon();
  },
};

async function countVisit(source: Source) {
  const id = `${source.board}/${source.name ?? source.key}`;
  if (source.readable == null || counted.has(id)) return;
  counted.add(id);
  await write(source, 'increment');
  draw();
}

export async function sync() {
  if (path != location.pathname) counted.clear();
  path = location.pathname;
  const before = sources;
  const visits: Source[] = [];
  sources = new Map();
  for (const view of views) {
    view.bind((query, personal, visit) => {
      const id = JSON.stringify(query);
      const source = sources.get(id) ?? before.get(id) ?? { ...query, mine: 0 };
      sources.set(id, source);
      if (personal && !source.personal) {
        source.personal = true;
        source.fresh = false;
      }
      if (visit) visits.push(source);
      return source;
    });
  }
  draw();
  if (unseen()) return;

  const stale = [...sources.values()].filter((source) => !source.fresh);
  const reads = [readCounts(stale.filter((source) => !source.limit))];
  for (const source of stale) {
    source.fresh = true;
    source.heard = false;
    // A ranking comes with the stream. If the stream failed, it may be what the server refused.
    if (source.limit && failures) reads.push(readRanking(source));
    else if (source.limit) source.readable ??= true;
    source.queue = Promise.all([source.queue, reads[0]]);
  }
  for (const source of visits) source.queue = source.queue?.then(() => countVisit(source));
  const failed = (await Promise.all(reads)).includes(false);
  draw();
  if (failed) listener.lost();
  else if (!unseen() && !retryTimer) follow([...sources.values()].map(topicOf), listener);
}

// Elements that arrive together are then read together.
export function syncSoon() {
  clearTimeout(syncTimer);
  syncTimer = setTimeout(sync);
}

// Gives up the stream and reads everything again, as soon as the page is in sight.
export function refresh() {
  clearTimeout(retryTimer);
  retryTimer = 0;
  follow([], listener);
  listener.reread();
}
