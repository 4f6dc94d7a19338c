// The page's one stream of events.
import { parseExact, type Item } from '../common/json';
import { api } from './api';
import type { Source } from './source';

interface Update {
  board: string;
  key?: string;
  count?: bigint;
  total?: bigint;
  list?: string;
  items?: Item[];
}

export interface Listener {
  hear(topic: string, count?: bigint, items?: Item[]): void;
  // `crowded` if it only made way for other tabs.
  lost(crowded?: boolean): void;
  // The visitor pressed in another window, which events do not tell from anyone else's press.
  reread(): void;
}

let events: EventSource | undefined;
let tabs: BroadcastChannel | undefined;
let following = '';

const topic = (board: string, key?: string, list?: string) =>
  list
    ? `top=${encodeURIComponent(list)}&`
    : key
      ? `counter=${encodeURIComponent(`${board}/${key}`)}&`
      : `total=${encodeURIComponent(board)}&`;

// The source's part of the stream's query. A count within a window has no events.
export const topicOf = ({ board, name, window = '', limit, readable }: Source) =>
  readable && (limit || !window) ? topic(board, name, limit && `${board}/${window}/${limit}`) : '';

// Replaces the stream, unless it already follows these topics. With none, closes it.
export function follow(topics: string[], listener: Listener) {
  // The server takes 100 topics and nginx a line of 8 KB. Sorted, counters are the first to go.
  const query = [...new Set(topics)]
    .sort()
    .reverse()
    .slice(0, 100)
    .join('')
    .slice(0, 7800)
    .replace(/&[^&]*$/, '');
  if (query == following) return;
  following = query;
  events?.close();
  tabs?.close();
  if (!query) return;

  events = new EventSource(`${api}events?${query}`);
  // EventSource would reconnect by itself, but gives up for good at a proxy's 502.
  events.onerror = () => listener.lost();
  for (const type of ['count', 'total', 'top']) {
    events.addEventListener(type, ({ data }) => {
      const { board, key, list, count, total, items } = parseExact<Update>(data);
      listener.hear(topic(board, key, list), count ?? total, items);
    });
  }

  // Over HTTP/1.1 a browser has six connections to a host for all its windows. If streams took
  // them all, every request would hang, so only the newest four stay open.
  let newer = 0;
  tabs = new BroadcastChannel('tally');
  tabs.onmessage = ({ data }) => (data ? listener.reread() : ++newer > 3 && listener.lost(true));
  tabs.postMessage(0);
}

export const announcePress = () => following && tabs?.postMessage(1);
