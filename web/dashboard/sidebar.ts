import { session } from './api';
import { formatShort, h, type Child } from './dom';
import { liveTotal } from './figures';
import type { Context } from './live';
import { brand } from './sign-in';

// `place` is the hash of the section that is open.
export function sidebar(context: Context, place: string) {
  const { live, signal } = context;
  const link = (href: string, ...content: Child[]) =>
    h('a', { href, 'aria-current': href == place && 'page' }, ...content);
  const boards = [...live.boards.keys()].map((name) => {
    const total = liveTotal(context, name, formatShort);
    return h('li', {}, link(`#/boards/${name}`, h('span', {}, name), ' ', h('small', {}, total)));
  });

  const status = h('span', 'live');
  const drawStatus = () => {
    status.textContent = live.connected ? 'Live' : 'Connecting';
    status.hidden = !live.boards.size;
    status.classList.toggle('waiting', !live.connected);
  };
  drawStatus();
  live.on('status', signal, drawStatus);

  return [
    h('div', 'spread', brand(), status),
    h(
      'nav',
      { 'aria-label': 'Main' },
      link('#/', 'Boards'),
      h('ul', {}, ...boards),
      link('#/tokens', 'Tokens'),
      h('button', { onclick: () => session.end() }, 'Sign out'),
    ),
  ];
}
