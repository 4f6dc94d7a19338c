import { make, TallyElement } from './element';
import type { Use } from './page';

export class TallyCount extends TallyElement {
  // The element's own content stands in until the count is known.
  #placeholder = make('slot', '');
  #count = this.root.appendChild(make('span', 'count', this.#placeholder));

  bind(use: Use) {
    const counter = this.query();
    if (this.hasAttribute('increment')) use(counter, true, true);
    const shown = this.hasAttribute('total') ? { board: counter.board } : counter;
    this.source = use({ ...shown, window: this.get('window') });
  }

  draw() {
    const value = this.source?.guess ?? this.source;
    this.#count.replaceChildren(this.format(value?.count) || this.#placeholder);
  }
}
