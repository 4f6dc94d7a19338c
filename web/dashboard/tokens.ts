import { call, get } from './api';
import { button, copyable, emptyState, fill, h, problem, table, toast } from './dom';
import { checkboxes, field, group, input, openDialog, select } from './forms';
import type { Context } from './live';
import { latest } from './schedule';

interface Token {
  name: string;
  rights: Record<string, string[]>;
}

const boardLabel = (board: string) => (board == '*' ? 'All boards' : board);

function grantEditor(boards: string[]) {
  const board = select(['*', ...boards].map((name) => [name, boardLabel(name)]));
  board.ariaLabel = 'Board';
  const rights = checkboxes(
    [
      ['read', 'Read'],
      ['increment', 'Increment'],
      ['admin', 'Admin'],
    ],
    ['read', 'increment'],
  );
  return { node: h('div', 'grant', board, rights.node), board, rights };
}

function openNewToken(boards: string[], reload: () => Promise<void>) {
  const name = input({ required: true, placeholder: 'backend' });
  const grants: ReturnType<typeof grantEditor>[] = [];
  const rows = h('div', 'stack');
  const addGrant = () => {
    const grant = grantEditor(boards);
    grants.push(grant);
    rows.append(grant.node);
  };
  addGrant();
  const create = async () => {
    const rights = new Map<string, string[]>();
    for (const grant of grants) {
      const all = [...(rights.get(grant.board.value) ?? []), ...grant.rights.values()];
      if (all.length) rights.set(grant.board.value, [...new Set(all)]);
    }
    const body = { name: name.value.trim(), rights: Object.fromEntries(rights) };
    const { token } = await call<{ token: string }>('POST', 'tokens', body);
    await reload();
    openDialog({
      title: `Token for ${body.name}`,
      body: [h('p', {}, 'Copy it now. It is never shown again.'), copyable(token, 'token')],
    });
  };
  openDialog({
    title: 'New token',
    body: [
      field('Name', name),
      group('Rights', rows, h('div', {}, button('Add a board', addGrant))),
      h('p', 'hint', 'Admin on all boards also covers tokens, metrics and backups.'),
    ],
    confirm: 'Create token',
    action: create,
  });
}

function tokenRow({ name, rights }: Token, reload: () => Promise<void>) {
  const revoke = button(
    'Revoke',
    () =>
      openDialog({
        title: 'Revoke this token?',
        body: [h('p', {}, 'Whatever uses ', h('b', {}, name), ' will be refused from now on.')],
        confirm: 'Revoke token',
        async action() {
          await call('DELETE', `tokens/${encodeURIComponent(name)}`);
          await reload();
          toast(`Revoked ${name}.`);
        },
      }),
    'danger',
  );
  revoke.ariaLabel = `Revoke ${name}`;
  const grants = Object.entries(rights).map(([board, list]) =>
    h('p', {}, boardLabel(board), h('span', 'muted', `: ${list.join(', ')}`)),
  );
  return h('tr', {}, h('td', {}, h('b', {}, name)), h('td', {}, ...grants), h('td', {}, revoke));
}

export function tokensView({ live }: Context) {
  const card = h('section', 'card');
  const nothing = 'Give each app a token with only the rights it needs, and revoke it at any time.';
  const load: () => Promise<void> = latest(
    () => get<{ tokens: Token[] }>('tokens'),
    ({ tokens }) => {
      const rows = h('tbody', {}, ...tokens.map((token) => tokenRow(token, load)));
      const list = table(['Name', 'Rights', 'Action'], rows, 'tokens');
      fill(card, tokens.length ? list : emptyState('No named tokens', nothing));
    },
    (error) => fill(card, problem(error)),
  );
  void load();
  const create = button('New token', () => openNewToken([...live.boards.keys()], load), 'primary');
  return [h('div', 'spread', h('h1', {}, 'Tokens'), create), card];
}
