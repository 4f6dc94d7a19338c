// A board's page: its heading and tabs, and the tab that shows its counts.
import type { Board } from './api';
import { detailCard } from './detail';
import { emptyState, formatCount, h, type Child } from './dom';
import { embedTab } from './embed';
import { badges, liveRate, liveSize, liveTotal, sparkline } from './figures';
import { ignoredTab } from './ignored';
import type { Context } from './live';
import { rankingCard } from './ranking';
import { paced } from './schedule';
import { Selection } from './selection';
import { settingsTab } from './settings';

function countsTab(context: Context, board: Board) {
  const { live, signal } = context;
  const { name } = board;
  const selection = new Selection();
  const figure = (label: string, ...content: Child[]) =>
    h('div', 'card', h('dt', 'muted', label), h('dd', 'figure', ...content));
  // The stream does not carry the number of keys.
  live.on(
    'counts',
    signal,
    paced(3000, signal, () => live.reload().catch(() => undefined)),
  );
  return [
    h(
      'dl',
      'figures',
      figure('Total', liveTotal(context, name)),
      figure('Keys', liveSize(context, name, formatCount)),
      figure('Right now', h('span', {}, liveRate(context, name)), sparkline(context, name)),
    ),
    h(
      'div',
      'columns',
      rankingCard(context, board, selection),
      detailCard(context, board, selection),
    ),
  ];
}

const TABS = [
  { path: '', label: 'Counts', view: countsTab },
  { path: 'embed', label: 'Embed', view: embedTab },
  { path: 'ignored', label: 'Ignored hits', view: ignoredTab },
  { path: 'settings', label: 'Settings', view: settingsTab },
];

export function boardView(context: Context, name: string, tabPath = ''): Child[] {
  const board = context.live.boards.get(name);
  const current = TABS.find(({ path }) => path == tabPath);
  if (!board || !current) {
    const back = h('a', { class: 'button', href: '#/' }, 'See all boards');
    const text = 'It may have been deleted, or this token has no rights to it.';
    return [h('h1', {}, name), h('div', 'card', emptyState('No such board', text, back))];
  }
  const links = TABS.map((tab) =>
    h(
      'a',
      { href: `#/boards/${name}/${tab.path}`, 'aria-current': tab == current && 'page' },
      tab.label,
    ),
  );
  return [
    h('div', 'heading', h('h1', {}, name), badges(board)),
    h('nav', { class: 'tabs', 'aria-label': 'Board' }, ...links),
    ...current.view(context, board),
  ];
}
