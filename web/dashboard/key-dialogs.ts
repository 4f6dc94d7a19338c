// The corrections that can be made to a key. Each says what will happen, and asks first.
import type { Item } from '../common/json';
import { call, get, type Board } from './api';
import { formatCount, h, messageOf, toast } from './dom';
import { field, input, openDialog } from './forms';
import type { Live } from './live';
import type { Selection } from './selection';

type Picked = NonNullable<Selection['item']>;

const about = (before: string, key: string, after: string) =>
  h('p', {}, before, h('b', {}, key), after);

async function countOf(board: string, key: string) {
  const { counts } = await get<{ counts: Item[] }>(`boards/${board}/counts`, { key });
  return counts[0]?.count ?? 0n;
}

// Without `item`, asks for the key too.
export async function openSetCount(board: string, selection: Selection, item?: Picked) {
  const key = input({ required: true, value: item?.key, readonly: !!item });
  const count = input({ required: true, inputmode: 'numeric', autofocus: !!item });
  const title = input({ value: item?.title });
  try {
    if (item) count.defaultValue = `${await countOf(board, item.key)}`;
  } catch (error) {
    return toast(messageOf(error));
  }
  const save = async () => {
    const digits = count.value.trim();
    if (!/^-?\d+$/.test(digits)) throw new Error('A count is a whole number, in digits only.');
    const saved = await call<Item>('POST', `boards/${board}/set`, {
      key: key.value,
      // Editing only the title must not wipe out what was counted meanwhile.
      count: digits == count.defaultValue ? undefined : BigInt(digits),
      // A key that is added must not replace one that has a count.
      if_count: item ? undefined : 0,
      title: title.value == title.defaultValue ? undefined : title.value,
    });
    selection.pick({ key: saved.key, title: title.value || undefined });
    toast(`${saved.key} is now ${formatCount(saved.count)}.`);
  };
  openDialog({
    title: item ? 'Set count and title' : 'Add a key',
    body: [
      field('Key', key),
      field('Count', count, 'The all-time count. Days and other windows stay as they are.'),
      field('Title', title, 'Optional. Lists show it in place of the key.'),
    ],
    confirm: 'Save',
    action: save,
  });
}

export function openHide(
  live: Live,
  board: string,
  selection: Selection,
  item: Picked,
  hide: boolean,
) {
  const effect = hide
    ? ' goes on counting but leaves every ranking. Search still finds it.'
    : ' returns to the rankings.';
  openDialog({
    title: hide ? 'Hide this key?' : 'Unhide this key?',
    body: [about('', item.key, effect)],
    confirm: hide ? 'Hide key' : 'Unhide key',
    async action() {
      const { settings } = await get<Board>(`boards/${board}`);
      const others = settings.hidden.filter((key) => key != item.key);
      await live.configure(board, { hidden: hide ? [...others, item.key] : others });
      selection.pick(item);
      toast(`${item.key} is ${hide ? 'hidden' : 'ranked again'}.`);
    },
  });
}

export function openMerge(board: string, selection: Selection, from: string) {
  const into = input({ required: true });
  openDialog({
    title: 'Merge this key?',
    body: [
      about('The count of ', from, ' moves to another key, as do its later hits.'),
      field('Merge into', into, 'A user’s limit holds across the two. This cannot be undone.'),
    ],
    confirm: 'Merge keys',
    async action() {
      const body = { from, into: into.value };
      const { key, count } = await call<Item>('POST', `boards/${board}/merge`, body);
      const { items } = await get<{ items: Item[] }>(`boards/${board}/rank`, { key });
      selection.pick(items[0] ?? { key });
      toast(`${key} is now ${formatCount(count)}.`);
    },
  });
}

export function openDelete(board: string, selection: Selection, key: string) {
  openDialog({
    title: 'Delete this key?',
    body: [about('', key, ' loses its count, history and title. This cannot be undone.')],
    confirm: 'Delete key',
    async action() {
      await call('POST', `boards/${board}/delete`, { key });
      selection.pick();
      toast(`Deleted ${key}.`);
    },
  });
}
