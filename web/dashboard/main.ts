// The dashboard. Routes live in the hash, so it needs one URL from the server, under any sub-path.
import { session } from './api';
import { boardView } from './board';
import { button, emptyState, fill, h, messageOf } from './dom';
import { Live } from './live';
import { overviewView } from './overview';
import { sidebar } from './sidebar';
import { signInView } from './sign-in';
import { tokensView } from './tokens';

const app = document.getElementById('app') as HTMLElement;

function showShell(live: Live, signal: AbortSignal) {
  const header = h('header', 'sidebar');
  const main = h('main', { class: 'content', tabindex: '-1' });
  fill(app, h('div', 'shell', header, main));
  let headerLife = new AbortController();
  let viewLife = new AbortController();
  let drawn = '';

  const draw = () => {
    const [, section = '', board = '', tab = ''] = location.hash.split('/');
    const place = section == 'boards' ? `#/boards/${board}` : `#/${section}`;
    headerLife.abort();
    headerLife = new AbortController();
    fill(header, ...sidebar({ live, signal: headerLife.signal }, place));

    // A view is rebuilt only when what it was built from has changed, so that another board's news
    // does not wipe a form. The counts tab follows hidden keys by itself.
    const settings = live.boards.get(board)?.settings;
    const basis = board
      ? [settings && { ...settings, hidden: tab && settings.hidden }]
      : section || live.outline();
    const wanted = JSON.stringify([location.hash, basis]);
    if (wanted == drawn) return;
    drawn = wanted;
    viewLife.abort();
    viewLife = new AbortController();
    const context = { live, signal: viewLife.signal };
    if (!board || tab) live.watch();
    if (board) fill(main, ...boardView(context, board, tab));
    else fill(main, ...(section == 'tokens' ? tokensView(context) : overviewView(context)));
    document.title = `${main.querySelector('h1')?.textContent} · Tally`;
  };

  const navigate = () => {
    draw();
    main.focus({ preventScroll: true });
    scrollTo(0, 0);
  };
  addEventListener('hashchange', navigate, { signal });
  live.on('boards', signal, draw);
  signal.addEventListener('abort', () => viewLife.abort());
  draw();
}

let sessionLife = new AbortController();

async function start() {
  sessionLife.abort();
  sessionLife = new AbortController();
  const { signal } = sessionLife;
  for (const dialog of document.querySelectorAll('dialog')) dialog.close();
  if (!session.token) {
    document.title = 'Sign in · Tally';
    return fill(app, signInView());
  }
  const live = new Live(signal);
  try {
    await live.reload();
    if (!signal.aborted) showShell(live, signal);
  } catch (error) {
    if (signal.aborted) return;
    const failure = emptyState('Not connected', messageOf(error), button('Try again', start));
    fill(app, h('main', 'sign-in', h('h1', {}, 'Tally'), h('div', 'card', failure)));
  }
}

addEventListener('session', start);
void start();
