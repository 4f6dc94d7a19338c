// The HTTP API, called with the token that the user signed in with.
import { parseExact } from '../common/json';

export interface Settings {
  public: string[];
  origins: string[] | null;
  user_limit: number | null;
  user_limit_seconds: number | null;
  windows: string[];
  timezone: string;
  hidden: string[];
  [name: string]: unknown;
}

export interface Board {
  name: string;
  total: bigint;
  size: number;
  settings: Settings;
  demo?: boolean; // Open to the public by --demo, whatever its settings say.
}

const TOKEN = 'tally-token';

export const session = {
  get token() {
    return sessionStorage.getItem(TOKEN) ?? localStorage.getItem(TOKEN);
  },
  begin(token: string, remember: boolean) {
    (remember ? localStorage : sessionStorage).setItem(TOKEN, token);
    dispatchEvent(new Event('session'));
  },
  end() {
    sessionStorage.removeItem(TOKEN);
    localStorage.removeItem(TOKEN);
    dispatchEvent(new Event('session'));
  },
};

// JSON.stringify refuses a bigint, so each goes through as a marked string and loses its quotes.
const stringifyExact = (body: object) =>
  JSON.stringify(body, (_, value) => (typeof value == 'bigint' ? `\0${value}` : value)).replace(
    /"\\u0000(-?\d+)"/g,
    '$1',
  );

interface Options {
  body?: object;
  token?: string | null;
  signal?: AbortSignal;
}

// Gives a successful response, or throws an error whose message is fit to show.
export async function send(method: string, path: string, options: Options = {}) {
  const { body, token = session.token, signal } = options;
  const response = await fetch(`v1/${path}`, {
    method,
    headers: { authorization: `Bearer ${token}` },
    body: body && stringifyExact(body),
    signal,
  }).catch(() => {
    throw new Error('The server cannot be reached. Check that it is running.');
  });
  if (response.ok) return response;
  if (response.status == 401 && token && token == session.token) session.end();
  // A proxy's error page is no JSON.
  const reply = await response.json().catch(() => undefined);
  throw new Error(reply?.error?.message ?? `The server answered with status ${response.status}.`);
}

export const call = async <T>(method: string, path: string, body?: object) =>
  parseExact<T>(await (await send(method, path, { body })).text());

// Leaves out the parameters that are empty.
export function get<T>(path: string, parameters: Record<string, string | undefined> = {}) {
  const given = Object.entries(parameters).filter((pair): pair is [string, string] => !!pair[1]);
  return call<T>('GET', given.length ? `${path}?${new URLSearchParams(given)}` : path);
}

export async function listBoards() {
  const { boards } = await get<{ boards: Board[] }>('boards');
  const ofDemo = boards.filter(({ name }) => /^demo-(likes|claps|views)$/.test(name));
  const demo = ofDemo.length > 0 && (await fetch('demo', { method: 'HEAD' })).ok;
  for (const board of ofDemo) board.demo = demo;
  return boards;
}
