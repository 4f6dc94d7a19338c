import { animate, make, TallyElement } from './element';
import type { Use } from './page';

export class TallyTop extends TallyElement {
  #list = this.root.appendChild(make('ol', 'list'));
  #placeholder = this.root.appendChild(make('slot', ''));
  // Rows are kept by key, so that a link keeps its focus and a row can glide to its new place.
  #rows = new Map<string, HTMLLIElement>();

  bind(use: Use) {
    const { board } = this.query();
    this.source = use({ board, window: this.get('window'), limit: this.get('limit') ?? '10' });
  }

  draw() {
    const items = this.source?.items ?? [];
    const before = this.#rows;
    const tops = items.map(({ key }) => before.get(key)?.offsetTop);
    this.#rows = new Map();
    for (const [key, row] of before) if (!items.some((item) => item.key == key)) row.remove();

    items.forEach(({ key, rank, title, count }, index) => {
      const row =
        before.get(key) ??
        make('li', 'item', make('span', 'rank'), make('a', 'label'), make('span', 'count'));
      const cells = row.children;
      [`${rank}`, title ?? key, this.format(count)].forEach((text, column) => {
        cells[column]?.replaceChildren(text);
      });
      // Anyone may have made up the key, so only a path on this site becomes a link.
      if (/^\/(?![/\\])/.test(key)) cells[1]?.setAttribute('href', key);
      row.style.setProperty('--tally-share', `${Number(count) / Number(items[0]?.count) || 0}`);
      const occupant = this.#list.children[index] ?? null;
      if (occupant != row) this.#list.insertBefore(row, occupant);
      this.#rows.set(key, row);
    });

    this.#placeholder.hidden = items.length > 0;
    [...this.#rows.values()].forEach((row, index) => {
      const moved = (tops[index] ?? row.offsetTop) - row.offsetTop;
      if (moved) animate(row, { translate: [`0 ${moved}px`, '0 0'] });
    });
  }
}
