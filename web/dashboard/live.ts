// The boards as they are now. One stream carries their totals; a slow poll finds new boards, and
// stands in for the stream when the token may not open it.
import { parseExact } from '../common/json';
import { call, listBoards, send, type Board } from './api';
import { every, sleep } from './schedule';

const SAMPLES = 61; // A minute of totals, a second apart.
const MAX_QUERY_LENGTH = 7800; // nginx takes a request line of 8 KB.

export type Change =
  | 'boards' // The list, or a board's settings.
  | 'status' // `connected`.
  | 'counts' // Anything on the watched board.
  | `total ${string}` // That board's total or size.
  | `rate ${string}`; // Its movement.

export class Live {
  boards = new Map<string, Board>();
  connected = false;
  #samples = new Map<string, bigint[]>();
  #watched?: { board: string; window: string };
  #changes = new EventTarget();
  #stream = new AbortController();
  #gap = true;
  #query = '';
  #reloadsBegun = 0;
  #reloadShown = 0;
  #signal: AbortSignal;

  constructor(signal: AbortSignal) {
    this.#signal = signal;
    every(1000, signal, () => this.#sample());
    every(10_000, signal, () => this.reload().catch(() => undefined));
    signal.addEventListener('abort', () => this.#stream.abort());
    // A hidden tab gives up its connection.
    document.addEventListener('visibilitychange', () => this.#follow(), { signal });
  }

  on(change: Change, signal: AbortSignal, listener: () => unknown) {
    this.#changes.addEventListener(change, listener, { signal });
  }

  async reload() {
    const reload = ++this.#reloadsBegun;
    const boards = await listBoards();
    // A slow poll must not undo what a later reply has shown.
    if (reload < this.#reloadShown) return;
    this.#reloadShown = reload;
    const before = this.outline();
    const known = this.boards;
    this.boards = new Map(boards.map((board) => [board.name, board]));
    for (const board of boards) {
      const old = known.get(board.name);
      // The stream's total may be newer than this reply's.
      const streamed = this.connected && this.#query.includes(`total=${board.name}&`);
      if (old && streamed) board.total = old.total;
      if (old?.total != board.total || old.size != board.size) this.#emit(`total ${board.name}`);
    }
    this.#follow();
    if (this.outline() != before) this.#emit('boards');
  }

  // Changes when the list of boards or any of their settings does.
  outline() {
    return JSON.stringify([...this.boards.values()].map(({ name, settings }) => [name, settings]));
  }

  async configure(board: string, settings: object) {
    await call('PATCH', `boards/${board}`, settings);
    await this.reload();
  }

  // Reports changes to this ranking as `counts`, until the next call.
  watch(board?: string, window = '') {
    this.#watched = board ? { board, window } : undefined;
    this.#follow();
  }

  // How much the total moved in each of the last 60 seconds, oldest first.
  movement(board: string): number[] {
    const totals = this.#samples.get(board) ?? [];
    const steps = totals.slice(1).map((total, index) => Number(total - (totals[index] ?? total)));
    return [...Array<number>(SAMPLES - 1 - steps.length).fill(0), ...steps];
  }

  #emit(change: Change) {
    this.#changes.dispatchEvent(new Event(change));
  }

  #sample() {
    const before = this.#samples;
    this.#samples = new Map();
    for (const { name, total } of this.boards.values()) {
      const totals = before.get(name) ?? [];
      // After a gap, all that was missed would show as one burst.
      this.#samples.set(name, this.#gap ? [total] : [...totals, total].slice(-SAMPLES));
      if (totals.some((earlier) => earlier != total)) this.#emit(`rate ${name}`);
    }
    this.#gap = !this.connected;
  }

  #setConnected(connected: boolean) {
    this.connected = connected;
    this.#gap ||= !connected;
    this.#emit('status');
  }

  #follow() {
    const watched = this.#watched && this.boards.has(this.#watched.board) && this.#watched;
    let query = watched ? `top=${watched.board}/${watched.window}/25&` : '';
    for (const name of new Set([...(watched ? [watched.board] : []), ...this.boards.keys()])) {
      if (query.length < MAX_QUERY_LENGTH) query += `total=${name}&`;
    }
    if (document.hidden || this.#signal.aborted) query = '';
    if (query == this.#query) return;
    this.#query = query;
    this.#stream.abort();
    this.#stream = new AbortController();
    if (query) void this.#keepReading(query.slice(0, -1), this.#stream.signal);
    else this.#setConnected(false);
  }

  async #keepReading(query: string, signal: AbortSignal) {
    while (!signal.aborted) {
      await this.#read(query, signal).catch(() => undefined);
      if (signal.aborted) return;
      this.#setConnected(false);
      await sleep(2000);
    }
  }

  // EventSource cannot send a token.
  async #read(query: string, signal: AbortSignal) {
    const response = await send('GET', `events?${query}`, { signal });
    const reader = response.body?.pipeThrough(new TextDecoderStream()).getReader();
    this.#setConnected(true);
    let rest = '';
    for (let chunk; (chunk = await reader?.read()) && !chunk.done;) {
      const lines = (rest + chunk.value).split('\n');
      rest = lines.pop() ?? '';
      for (const line of lines.filter((text) => text.startsWith('data:'))) {
        const { board: name, total } = parseExact<{ board: string; total?: bigint }>(line.slice(5));
        const board = this.boards.get(name);
        if (board && total !== undefined) board.total = total;
        this.#emit(`total ${name}`);
        if (name == this.#watched?.board) this.#emit('counts');
      }
    }
  }
}

// What a view is given. `signal` aborts when the user leaves it.
export interface Context {
  live: Live;
  signal: AbortSignal;
}
