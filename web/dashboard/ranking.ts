// The live ranking, which a prefix turns into a search.
import type { Item } from '../common/json';
import { get, type Board } from './api';
import { isRolling, todayIn, windowLabel } from './calendar';
import { button, emptyState, fill, h, problem } from './dom';
import { input, select } from './forms';
import { openSetCount } from './key-dialogs';
import { keyTable } from './key-table';
import type { Context } from './live';
import { latest, paced } from './schedule';
import type { Selection } from './selection';

interface Page {
  items: Item[];
  next: string | null;
}

const PAGE_SIZE = '25';

export function rankingCard({ live, signal }: Context, board: Board, selection: Selection) {
  const { name, settings } = board;
  const search = input({ type: 'search', placeholder: 'Search by prefix' });
  const period = select([
    ['', 'All time'],
    ...settings.windows.map((window) => [window, windowLabel(window)] as const),
  ]);
  const at = input({ type: 'date', hidden: true, value: todayIn(settings.timezone) });
  search.ariaLabel = 'Search by prefix';
  period.ariaLabel = 'Window';
  at.ariaLabel = 'A day in the window';
  const content = h('div');
  const list = keyTable(selection);
  let cursors: string[] = [];
  let next: string | null = null;

  const turn = (to: string[]) => {
    cursors = to;
    return load();
  };
  const previousButton = button('Previous', () => turn(cursors.slice(0, -1)));
  const nextButton = button('Next', () => next && turn([...cursors, next]));
  const pager = h('div', { class: 'actions', hidden: true }, previousButton, nextButton);

  const nothing = () => {
    if (search.value) return emptyState('No match', `No key starts with “${search.value}”.`);
    if (period.value) return emptyState('Nothing in this window', 'Try another day or window.');
    const embed = h('a', { class: 'button', href: `#/boards/${name}/embed` }, 'Get the snippet');
    return emptyState('Nothing to rank yet', 'Counts appear here the moment they arrive.', embed);
  };

  const show = (page: Page) => {
    list.show(page.items, new Set(live.boards.get(name)?.settings.hidden));
    if (!page.items.length) fill(content, nothing());
    else if (!list.node.isConnected) fill(content, list.node);
    next = page.next;
    previousButton.disabled = !cursors.length;
    nextButton.disabled = !next;
    pager.hidden = !cursors.length && !next;
  };

  const load = latest(
    () =>
      get<Page>(`boards/${name}/${search.value ? 'counters' : 'top'}`, {
        prefix: search.value,
        window: period.value,
        // Left out for today, so that the list moves on at midnight.
        at: at.hidden || at.value == at.defaultValue ? undefined : at.value,
        cursor: cursors.at(-1),
        limit: PAGE_SIZE,
      }),
    show,
    (error) => fill(content, problem(error)),
  );

  const restart = () => {
    // A rolling window has only its top list.
    if (search.value && isRolling(period.value)) period.value = '';
    at.hidden = !period.value || isRolling(period.value);
    live.watch(name, period.value);
    return turn([]);
  };
  search.oninput = paced(150, signal, restart);
  at.onchange = restart;
  period.onchange = () => {
    if (isRolling(period.value)) search.value = '';
    return restart();
  };
  selection.onChange(load);
  live.on('counts', signal, paced(500, signal, load));
  void restart();

  const add = button('Add a key', () => openSetCount(name, selection));
  return h(
    'section',
    'card stack',
    h('div', 'spread', h('h2', {}, 'Ranking'), add),
    h('div', 'filters', search, period, at),
    content,
    pager,
  );
}
