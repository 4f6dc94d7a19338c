// Calls to the server that this script came from.
import { parseExact } from '../common/json';

// A script loaded as a module has no currentScript.
const script = document.currentScript ?? document.querySelector('[src*="tally.js"]');
export const api = new URL('v1/', (script as HTMLScriptElement).src);

// The reply; false if the server refuses the call; undefined if it is worth trying later.
export type Outcome<T> = T | false | undefined;

export async function call<T>(path: string, body?: object): Promise<Outcome<T>> {
  try {
    // With no Content-Type of its own, a POST needs no preflight.
    const response = await fetch(
      api + path,
      // A write outlives the page, so that a press just before leaving still counts.
      body && { method: 'POST', body: JSON.stringify(body), keepalive: path != 'read' },
    );
    const reply = parseExact<T & { error: { message: string } }>(await response.text());
    if (response.ok) return reply;
    console.warn('Tally:', reply.error.message);
    if (response.status < 429) return false;
  } catch {
    // The network or a proxy failed, which the browser has already logged.
  }
}

let secret = btoa(String.fromCharCode(...crypto.getRandomValues(new Uint8Array(18))));

// The visitor's secret. Storage is read each time, as another tab may have been first to keep one.
export function user(keep?: boolean): string {
  try {
    secret = localStorage['tally-user'] ?? secret;
    if (keep) localStorage['tally-user'] = secret;
  } catch {
    // Storage is blocked or full, so the secret lasts as long as the page.
  }
  return secret;
}
