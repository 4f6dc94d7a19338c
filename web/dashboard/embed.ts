// Snippets for a board, each beside the real element.
import { serverUrl } from '../common/server';
import type { Board } from './api';
import { isRolling } from './calendar';
import { copyable, fill, h } from './dom';
import { field, input } from './forms';
import type { Context } from './live';

interface Sample {
  title: string;
  tag: string;
  attributes: Record<string, string | undefined>; // '' makes a bare attribute.
  needs: string[];
}

function samplesFor({ name: board, settings }: Board, key?: string): Sample[] {
  const { user_limit, user_limit_seconds, windows } = settings;
  const counting = ['read', 'increment'];
  const like = {
    title: 'Like button',
    tag: 'tally-like',
    attributes: { board, key, max: user_limit?.toString() },
    needs: counting,
  };
  const views = {
    title: 'View counter',
    tag: 'tally-count',
    attributes: { board, key, increment: '' },
    needs: counting,
  };
  const total = {
    title: 'Site total',
    tag: 'tally-count',
    attributes: { board, total: '' },
    needs: ['read'],
  };
  const top = {
    title: 'Top list',
    tag: 'tally-top',
    attributes: { board, window: windows.find(isRolling), limit: '5' },
    needs: ['rank'],
  };
  const counters = !user_limit ? [views, like] : user_limit_seconds ? [views] : [like];
  return [...counters, total, top];
}

const given = ({ attributes }: Sample) =>
  Object.entries(attributes).filter((pair): pair is [string, string] => pair[1] !== undefined);

function snippet(sample: Sample) {
  const quote = (text: string) => text.replace(/[&"<>]/g, (sign) => `&#${sign.charCodeAt(0)};`);
  const words = given(sample).map(([name, value]) => (value ? `${name}="${quote(value)}"` : name));
  const script = `<script src="${serverUrl}/tally.js" defer></script>`;
  return `${script}\n<${sample.tag} ${words.join(' ')}></${sample.tag}>`;
}

function preview(sample: Sample) {
  const element = document.createElement(sample.tag);
  // Looking at a preview is no view of the page.
  for (const [name, value] of given(sample)) {
    if (name != 'increment') element.setAttribute(name, value);
  }
  if (!sample.attributes.key) element.setAttribute('key', '/');
  if (sample.tag == 'tally-top') element.append(h('span', 'muted', 'Nothing to rank yet.'));
  return element;
}

function sampleCard({ name, settings, demo }: Board, sample: Sample) {
  const missing = sample.needs.filter((right) => !demo && !settings.public.includes(right));
  const link = h('a', { href: `#/boards/${name}/settings` }, 'Settings');
  const closed = h('p', 'hint', `Allow the public to ${missing.join(' and ')} in `, link, '.');
  return h(
    'section',
    'card sample',
    h('div', 'stack', h('h2', {}, sample.title), copyable(snippet(sample), sample.title)),
    h('div', 'preview', missing.length ? closed : preview(sample)),
  );
}

function serverCard({ name, settings }: Board, key = '/a') {
  const body = JSON.stringify({ key, user: settings.user_limit ? 'user-1' : undefined });
  const command = [
    `curl ${serverUrl}/v1/boards/${name}/increment`,
    '-H "Authorization: Bearer $TALLY_TOKEN"',
    `-d '${body.replaceAll("'", "'\\''")}'`,
  ].join(' \\\n  ');
  return h('section', 'card stack', h('h2', {}, 'From a server'), copyable(command, 'command'));
}

export function embedTab(_: Context, board: Board) {
  const key = input({ placeholder: 'The page that the element is on' });
  const cards = h('div', 'stack');
  const draw = () => {
    const chosen = key.value || undefined;
    const samples = samplesFor(board, chosen).map((sample) => sampleCard(board, sample));
    const server = serverCard(board, chosen);
    const open = board.demo || board.settings.public.length > 0;
    fill(cards, ...(open ? [...samples, server] : [server, ...samples]));
  };
  key.oninput = draw;
  draw();
  const hint =
    board.settings.origins?.includes(location.origin) === false
      ? 'Previews are live, but a press is taken back: only the sites in Settings may count.'
      : 'Previews are live: a press counts, for this key or else for /.';
  return [h('div', 'narrow', field('Key', key, hint)), cards];
}
