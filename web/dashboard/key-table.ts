// The table of keys. Rows are kept from one update to the next, so that a busy board takes away
// neither the focus nor a click that has begun.
import type { Item } from '../common/json';
import { formatCount, h, table } from './dom';
import type { Selection } from './selection';

function keyRow(selection: Selection) {
  let shown: Item;
  const picked = () => shown.key == selection.item?.key;
  const rank = h('td', 'muted');
  const count = h('td');
  const label = h('span');
  const subtitle = h('span', 'hint');
  const badge = h('span', 'badge', 'Hidden');
  const onclick = () => selection.pick(picked() ? undefined : shown);
  const pick = h('button', { class: 'key', onclick }, label, ' ', subtitle, ' ', badge);
  return {
    node: h('tr', {}, rank, h('td', {}, pick), count),
    update(item: Item, peak: number, hidden: boolean) {
      shown = item;
      rank.textContent = item.rank ? formatCount(item.rank) : '–';
      count.textContent = formatCount(item.count);
      label.textContent = item.title ?? item.key;
      subtitle.textContent = item.title ? item.key : '';
      badge.hidden = !hidden;
      pick.setAttribute('aria-pressed', `${picked()}`);
      pick.style.setProperty('--share', `${Math.max(0, Number(item.count)) / peak}`);
    },
  };
}

export function keyTable(selection: Selection) {
  const body = h('tbody');
  let rows = new Map<string, ReturnType<typeof keyRow>>();
  return {
    node: table(['Rank', 'Key', 'Count'], body, 'ranking'),
    show(items: Item[], hidden: Set<string>) {
      const peak = Math.max(1, ...items.map(({ count }) => Number(count)));
      const focused = body.querySelector<HTMLElement>(':focus');
      const before = rows;
      rows = new Map();
      items.forEach((item, index) => {
        const row = before.get(item.key) ?? keyRow(selection);
        rows.set(item.key, row);
        row.update(item, peak, hidden.has(item.key));
        if (body.rows[index] != row.node) body.insertBefore(row.node, body.rows[index] ?? null);
      });
      while (body.rows.length > items.length) body.deleteRow(-1);
      focused?.focus({ preventScroll: true });
    },
  };
}
