// The latest public hits that did not count, and why.
import { get, type Board } from './api';
import { emptyState, fill, h, problem, table } from './dom';
import type { Context } from './live';
import { every, latest } from './schedule';

interface Hit {
  time: string;
  key: string;
  reason: string;
  message?: string;
}

// A refusal comes with the server's own message.
const EXPLANATIONS: Record<string, string> = {
  bot: 'Its User-Agent names a crawler.',
  prefetch: 'The browser fetched the page ahead of time, before anyone saw it.',
  duplicate: 'Its id had been counted already.',
  user_limit: 'This visitor had already given all that the board allows.',
};

function hitRow({ time, key, reason, message }: Hit) {
  const date = new Date(time);
  const shown = date.toLocaleString(undefined, { dateStyle: 'short', timeStyle: 'medium' });
  const why = h('p', 'hint', message ?? EXPLANATIONS[reason]);
  return h(
    'tr',
    {},
    h('td', 'muted', h('time', { datetime: time }, shown)),
    h('td', {}, key),
    h('td', {}, h('span', 'badge', reason), why),
  );
}

export function ignoredTab({ signal }: Context, { name }: Board) {
  const card = h('section', 'card');
  const nothing =
    'Hits from bots, over a limit or from the wrong site appear here, with the reason.';
  const load = latest(
    () => get<{ ignored: Hit[] }>(`boards/${name}/ignored`),
    ({ ignored }) => {
      const content = ignored.length
        ? table(['Time', 'Key', 'Reason'], h('tbody', {}, ...ignored.map(hitRow)), 'hits')
        : emptyState('Nothing was ignored', nothing);
      // An unchanged list is left alone, so that its text can be selected.
      if (!content.isEqualNode(card.firstChild)) fill(card, content);
    },
    (error) => fill(card, problem(error)),
  );
  every(3000, signal, load);
  void load();
  return [h('p', 'muted', 'The latest hits from the public that this server did not count.'), card];
}
