import { animate, make, TallyElement } from './element';
import { draw, sync, type Use } from './page';
import { press } from './press';

const SVG = 'http://www.w3.org/2000/svg';
const HEART = 'M12 21C5 16 2 12.5 2 8.5a5.3 5.3 0 0 1 10-2 5.3 5.3 0 0 1 10 2c0 4-3 7.5-10 12.5z';

export class TallyLike extends TallyElement {
  #slot = make('slot', '');
  #icon = make('span', 'icon', this.#slot);
  #count = make('span', 'count');
  #button = make('button', 'button', this.#icon, this.#count);

  constructor() {
    super();
    const svg = this.#slot.appendChild(document.createElementNS(SVG, 'svg'));
    svg.setAttribute('viewBox', '0 0 24 24');
    svg.appendChild(document.createElementNS(SVG, 'path')).setAttribute('d', HEART);
    this.#slot.name = 'icon';
    this.#button.onclick = () => {
      // The URL may have changed a moment ago.
      void sync();
      const { source } = this;
      if (source && press(source, Number(this.get('max')) || source.max, draw)) {
        animate(this.#slot, { scale: [0.4, 1.4, 0.9, 1] });
        animate(this.#icon, { scale: [0.3, 1.9], opacity: [1, 1, 0] }, '::after');
        animate(this.#count, { translate: ['0 .5em', '0 0'], opacity: [0, 1] });
      }
    };
    this.root.append(this.#button);
  }

  bind(use: Use) {
    this.source = use(this.query(), true);
  }

  draw() {
    const value = this.source?.guess ?? this.source;
    const pressed = !!value?.mine;
    const text = (this.#count.textContent = this.format(value?.count));
    this.#button.setAttribute('aria-label', `${this.get('label') ?? 'Like'} ${text}`);
    this.#button.setAttribute('aria-pressed', `${pressed}`);
    this.toggleAttribute('pressed', pressed);
  }
}
