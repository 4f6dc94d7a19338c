import type { Board } from './api';
import { button, emptyState, h, plural } from './dom';
import { badges, liveRate, liveSize, liveTotal, sparkline } from './figures';
import type { Context } from './live';
import { openNewBoard } from './new-board';

function boardCard(context: Context, board: Board) {
  const { name } = board;
  const size = liveSize(context, name, (keys) => plural(keys, 'key'));
  return h(
    'li',
    'card board-card',
    h('div', 'spread', h('h2', {}, h('a', { href: `#/boards/${name}` }, name)), badges(board)),
    h('p', 'figure', liveTotal(context, name)),
    sparkline(context, name),
    h('p', 'spread muted', h('span', {}, size), h('span', {}, liveRate(context, name))),
  );
}

export function overviewView(context: Context) {
  const boards = [...context.live.boards.values()];
  const create = (label: string) => button(label, () => openNewBoard(context.live), 'primary');
  const welcome = emptyState(
    'No boards yet',
    'A board holds one kind of counter, such as likes or views, with its total and its ranking.',
    create('Create your first board'),
  );
  return [
    h('div', 'spread', h('h1', {}, 'Boards'), boards.length > 0 && create('New board')),
    boards.length
      ? h('ul', 'board-cards', ...boards.map((board) => boardCard(context, board)))
      : h('div', 'card', welcome),
  ];
}
