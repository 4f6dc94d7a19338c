// The form for a board's settings, and the changes that cannot be undone.
import { call, type Board } from './api';
import { button, h, toast } from './dom';
import { choice, field, form, input, openDialog, submitButton } from './forms';
import type { Context, Live } from './live';
import { list, number, oneOf, someOf, text, type EditorFor } from './setting-editors';

const words = list(/[\s,]+/);
const lines = list(/\n/);
const rights = someOf([
  ['read', 'Read counts'],
  ['rank', 'See rankings'],
  ['increment', 'Increment'],
]);
const keyKinds = oneOf([
  ['exact', 'Exactly as sent'],
  ['url', 'As the URL of a page'],
]);
const yesOrNo = oneOf([
  [false, 'No'],
  [true, 'Yes'],
]);
const LOCKED = 'Fixed once the board has counts.';

const SECTIONS: Record<string, [name: string, label: string, editor: EditorFor, hint: string][]> = {
  Access: [
    ['public', 'Without a token, anyone may', rights, 'With none ticked, the board is private.'],
    ['origins', 'Sites that may count', words, 'Such as https://example.com. Empty: any site.'],
    ['firebase_project', 'Firebase project', text, 'Its signed-in users count as themselves.'],
  ],
  Counting: [
    ['user_limit', 'Most from one user', number, '1 for likes, 50 for claps. Empty: no limit.'],
    ['user_limit_seconds', 'Seconds until the limit resets', number, 'Empty: never.'],
    ['windows', 'Windows', words, 'From day, week, month, year and 1d to 31d. Kept from now on.'],
    ['timezone', 'Time zone', text, `Such as Europe/Madrid. ${LOCKED}`],
  ],
  Keys: [
    ['keys', 'Take keys', keyKinds, `As URLs, all spellings of a page are one key. ${LOCKED}`],
    ['keep_query', 'Query parameters to keep', words, 'Those that tell pages apart, such as p.'],
    ['hidden', 'Hidden keys', lines, 'One a line. They count, but stay out of rankings.'],
  ],
  'Limits on the public': [
    ['public_rate', 'Increments a minute', number, 'For each address or Firebase user.'],
    ['public_max_keys', 'Most keys', number, 'Past it, only token holders create keys.'],
    ['public_key_pattern', 'Pattern for new keys', text, 'A regular expression. Empty: any key.'],
  ],
  'Firestore and Datastore': [
    ['document', 'Document', text, `Where your app finds the sum, such as Video/{key}. ${LOCKED}`],
    ['field', 'Field', text, `The field that holds the sum. ${LOCKED}`],
    ['total_document', 'Document for the total', text, 'Such as likeAll/all.'],
    ['create_documents', 'Create missing documents', yesOrNo, 'Otherwise only your app does.'],
  ],
};

function settingsForm(live: Live, { name: board, settings }: Board) {
  const changes: (() => [string, unknown][])[] = [];
  const sections = Object.entries(SECTIONS).map(([title, rows]) => {
    const nodes = rows.map(([name, label, editorFor, hint]) => {
      const { node, value } = editorFor(label, hint, settings[name]);
      const spelling = () => [value()].flat().join('\n');
      const saved = spelling();
      changes.push(() => (spelling() == saved ? [] : [[name, value()]]));
      return node;
    });
    return h('section', 'card setting-group', h('h2', {}, title), h('div', 'stack', ...nodes));
  });
  // Only what was edited is sent, so that changes made elsewhere meanwhile stand.
  const node = form(sections, [submitButton('Save settings')], async () => {
    await live.configure(board, Object.fromEntries(changes.flatMap((change) => change())));
    toast('Settings saved.');
  });
  node.classList.add('settings');
  return node;
}

function openErase(board: string) {
  const user = input({ required: true });
  const keep = h('input', { type: 'checkbox' });
  openDialog({
    title: 'Erase a user?',
    body: [
      field('User', user, 'A visitor is public:SECRET, and a Firebase user firebase:UID.'),
      choice(keep, 'Keep what they gave, without their name'),
    ],
    confirm: 'Erase user',
    async action() {
      await call('POST', `boards/${board}/erase`, { user: user.value, keep_counts: keep.checked });
      toast('The user is erased.');
    },
  });
}

function openDeleteBoard(live: Live, board: string) {
  const typed = input({ required: true });
  openDialog({
    title: 'Delete this board?',
    body: [
      h('p', {}, 'Its counts, history and settings go with it. This cannot be undone.'),
      field(`Type ${board} to confirm`, typed),
    ],
    confirm: 'Delete board',
    async action() {
      if (typed.value.trim() != board) throw new Error('That is not the name of this board.');
      await call('DELETE', `boards/${board}`);
      location.hash = '#/';
      await live.reload();
      toast(`Deleted ${board}.`);
    },
  });
}

export function settingsTab({ live }: Context, board: Board) {
  const removals = h(
    'div',
    'key-actions',
    button('Erase a user', () => openErase(board.name)),
    button('Delete this board', () => openDeleteBoard(live, board.name), 'danger'),
  );
  return [
    settingsForm(live, board),
    h('section', 'card setting-group', h('h2', {}, 'Remove data'), removals),
  ];
}
