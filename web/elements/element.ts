// What the three elements share. They build their trees without markup and adopt a constructed
// sheet, so that they work under the strictest Content-Security-Policy.
import styles from 'minified-styles';
import { syncSoon, views, type Use, type View } from './page';
import type { Query, Source } from './source';

const sheet = new CSSStyleSheet();
sheet.replaceSync(styles);

export function make<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  part: string,
  ...children: (Node | string)[]
) {
  const node = document.createElement(tag);
  node.part.value = part;
  node.append(...children);
  return node;
}

export function animate(node: Element, frames: PropertyIndexedKeyframes, pseudoElement?: string) {
  if (matchMedia('(prefers-reduced-motion)').matches) return;
  node.animate(frames, { duration: 400, easing: 'ease-out', pseudoElement });
}

export abstract class TallyElement extends HTMLElement implements View {
  static observedAttributes =
    'board key data-key window limit total increment compact label lang'.split(' ');

  declare source?: Source;
  protected root = this.attachShadow({ mode: 'open' });

  abstract bind(use: Use): void;
  abstract draw(): void;

  connectedCallback() {
    this.root.adoptedStyleSheets = [sheet];
    views.add(this);
    syncSoon();
  }

  disconnectedCallback() {
    views.delete(this);
    syncSoon();
  }

  attributeChangedCallback() {
    syncSoon();
  }

  protected get(name: string) {
    return this.getAttribute(name) || undefined;
  }

  protected query(): Query {
    // React and Vue keep `key` for themselves.
    const key = this.get('key') ?? this.get('data-key');
    const board = this.get('board') ?? '';
    return key ? { board, key } : { board, key: location.pathname, search: location.search };
  }

  protected format(count?: bigint) {
    const options = { notation: this.hasAttribute('compact') ? 'compact' : undefined } as const;
    try {
      return count?.toLocaleString(this.closest<HTMLElement>('[lang]')?.lang, options) ?? '';
    } catch {
      // The page's `lang` is empty or no language tag.
      return count?.toLocaleString(undefined, options) ?? '';
    }
  }
}
