// A source is one thing that the page shows: a counter, a total or a ranking. Elements that ask for
// the same thing share it.
import type { Item } from '../common/json';
import { call, user, type Outcome } from './api';

export interface Query {
  board: string;
  key?: string; // Without it, the total or the ranking.
  search?: string; // The page's query string, if the key stands for the page.
  window?: string;
  limit?: string; // Makes it a ranking.
}

export interface Value {
  count?: bigint; // Absent until known, so that no false 0 shows.
  mine: number;
}

export interface Source extends Query, Value {
  name?: string; // The key as the server spells it.
  items?: Item[];
  personal?: boolean; // Whether to read `mine`.
  max?: number; // The board's user_limit, once a reply has given it away.
  fresh?: boolean; // Whether a read has begun since the stream last broke off.
  readable?: boolean; // Absent until the server has said.
  heard?: boolean; // Whether the stream has spoken since the last read or write began.
  guess?: Value; // What shows while presses are under way.
  queue?: Promise<unknown>; // Writes go one at a time, after the read.
}

export interface Reply {
  key?: string;
  count: bigint;
  mine?: number;
  applied?: number;
  reason?: string;
}

// One board that is private or misspelt fails a whole read, so a refused one is halved until the
// culprit stands alone. So is one over the limit of 100.
async function read(counters: object[]): Promise<Outcome<Reply>[]> {
  const size = counters.length;
  const reply = size && size <= 100 && (await call<{ results: Reply[] }>('read', { counters }));
  if (reply) return reply.results;
  if (reply !== false || size < 2) return counters.map(() => reply as Outcome<Reply>);
  const cut = size >> 1;
  return (await Promise.all([read(counters.slice(0, cut)), read(counters.slice(cut))])).flat();
}

// Reads counters and totals in one call. Gives false if it is worth trying again.
//
// The public cannot see whether a board takes keys as URLs, so a page with a query string is asked
// for twice: by its path, and in full with a `#` at the end. Only a URL board drops the `#`, and it
// answers with the parameters that it keeps.
export async function readCounts(sources: Source[]): Promise<boolean> {
  const replies = await read(
    sources.flatMap(({ board, key, search, window, personal }) => {
      const counter = { board, key, window, user: personal && user() };
      return search ? [counter, { ...counter, key: `${key}${search}#` }] : counter;
    }),
  );
  const answered = !replies.includes(undefined);
  for (const source of answered ? sources : []) {
    const byPath = replies.shift();
    const byUrl = source.search && replies.shift();
    const reply = byUrl && !byUrl.key?.endsWith('#') ? byUrl : byPath;
    source.readable = !!reply;
    if (reply) take(source, reply);
  }
  return answered;
}

export async function readRanking(source: Source): Promise<boolean> {
  const { board, limit, window } = source;
  const reply = await call<{ items: Item[] }>(
    `boards/${board}/top?limit=${limit}${window ? `&window=${window}` : ''}`,
  );
  if (reply) source.items = reply.items;
  source.readable = reply !== false;
  return reply !== undefined;
}

function take(source: Source, { key, count, mine, applied, reason }: Reply) {
  source.name = key;
  // The stream may be ahead of this reply, and if it is behind it will catch up.
  if (!source.heard) source.count = count;
  source.mine = mine ?? source.mine + (applied ?? 0);
  if (reason == 'user_limit') source.max = mine;
  // The server leaves it out of a read where the board has no limit.
  if (source.personal && mine == null) source.max = Infinity;
}

export async function write(source: Source, action: 'increment' | 'undo') {
  // Until the server has said which parameters count, the key would be a guess.
  if (source.search && source.readable == null) return;
  source.heard = false;
  const reply = await call<Reply>(`boards/${source.board}/${action}`, {
    key: source.name ?? source.key,
    // A board with no limit has no use for the secret, so neither side stores it.
    user: source.max == Infinity ? undefined : user(true),
  });
  if (reply) take(source, reply);
  return reply;
}
