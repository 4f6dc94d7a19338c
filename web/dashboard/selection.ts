import type { Item } from '../common/json';

// The key that the user has picked, shared by the ranking and the card beside it.
export class Selection {
  item?: Pick<Item, 'key' | 'title'>;
  #listeners: (() => unknown)[] = [];

  onChange(listener: () => unknown) {
    this.#listeners.push(listener);
  }

  // Also called after an edit, to have both cards read again.
  pick(item?: Selection['item']) {
    this.item = item;
    for (const listener of this.#listeners) listener();
  }
}
