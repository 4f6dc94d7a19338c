// The card beside the ranking: the picked key with what can be done to it, and its history, or
// else the total's.
import { get, type Board } from './api';
import { button, emptyState, fill, formatCount, h, messageOf, toast } from './dom';
import { historyChart } from './history';
import { openDelete, openHide, openMerge, openSetCount } from './key-dialogs';
import type { Context } from './live';
import { latest, paced } from './schedule';
import type { Selection } from './selection';

function noHistory({ live }: Context, { name, settings }: Board) {
  const keepDays = () =>
    live
      .configure(name, { windows: [...settings.windows, 'day'] })
      .catch((error) => toast(messageOf(error)));
  return emptyState(
    'No history is kept',
    'Keep a count for each day to see it charted from now on.',
    button('Keep daily counts', keepDays),
  );
}

export function detailCard(context: Context, board: Board, selection: Selection) {
  const { live, signal } = context;
  const { name } = board;
  const top = h('div', 'stack');
  const standing = h('p', 'muted');
  const history = board.settings.windows.includes('day') && historyChart(context, board, selection);
  const card = h('section', 'card stack detail', top, history || noHistory(context, board));

  const loadStanding = latest(
    async () => {
      const key = selection.item?.key;
      if (!key) return 'Pick a key to see its history or correct it.';
      const path = `boards/${name}/rank`;
      const { count, rank } = await get<{ count: bigint; rank: number | null }>(path, { key });
      return `${formatCount(count)} in all · ${rank ? `rank ${formatCount(rank)}` : 'not ranked'}`;
    },
    (text) => fill(standing, text),
    (error) => fill(standing, messageOf(error)),
  );

  const draw = () => {
    const { item } = selection;
    const hidden = !!item && !!live.boards.get(name)?.settings.hidden.includes(item.key);
    const title = h('h2', {}, item ? (item.title ?? item.key) : 'All keys');
    const back = item && button('All keys', () => selection.pick());
    fill(standing, '\u00a0');
    fill(
      top,
      h('div', 'spread', h('div', {}, title, standing), back),
      item &&
        h(
          'div',
          'key-actions',
          button('Set', () => openSetCount(name, selection, item)),
          button(hidden ? 'Unhide' : 'Hide', () => openHide(live, name, selection, item, !hidden)),
          button('Merge', () => openMerge(name, selection, item.key)),
          button('Delete', () => openDelete(name, selection, item.key), 'danger'),
        ),
    );
    void loadStanding();
  };
  draw();
  selection.onChange(() => {
    draw();
    // The actions are otherwise a page of rows away, for the keyboard and on a phone.
    if (selection.item) top.querySelector<HTMLElement>('.key-actions button')?.focus();
  });
  live.on('counts', signal, paced(1000, signal, loadStanding));
  return card;
}
