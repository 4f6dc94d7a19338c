// Builds the page from nodes, never from markup, so that keys, titles and messages stay text.

export type Child = Node | string | false | null | undefined;
type Attributes = Record<string, string | boolean | undefined | ((event: Event) => unknown)>;

const present = (children: Child[]) => children.filter((child): child is Node | string => !!child);

export const fill = (parent: Element, ...children: Child[]) =>
  parent.replaceChildren(...present(children));

// A string in place of the attributes is the class. `onclick` and the like take functions.
export function h<Tag extends keyof HTMLElementTagNameMap>(
  tag: Tag,
  attributes: Attributes | string = {},
  ...children: Child[]
): HTMLElementTagNameMap[Tag] {
  const node = document.createElement(tag);
  const all = typeof attributes == 'string' ? { class: attributes } : attributes;
  for (const [name, value] of Object.entries(all)) {
    if (typeof value == 'function') node.addEventListener(name.slice(2), value);
    else if (value) node.setAttribute(name, value === true ? '' : value);
  }
  fill(node, ...children);
  return node;
}

export const button = (label: string, onclick: () => unknown, kind = '') =>
  h('button', { type: 'button', class: `button ${kind}`, onclick }, label);

export const formatCount = new Intl.NumberFormat().format;
export const formatShort = new Intl.NumberFormat(undefined, { notation: 'compact' }).format;

export const plural = (count: bigint | number, noun: string) =>
  `${formatCount(count)} ${noun}${Number(count) == 1 ? '' : 's'}`;

export const messageOf = (error: unknown) => (error instanceof Error ? error.message : `${error}`);

export const problem = (error: unknown) =>
  h('p', { class: 'problem', role: 'alert' }, messageOf(error));

export const emptyState = (title: string, text: string, ...actions: Child[]) =>
  h('div', 'empty', h('p', 'empty-title', title), h('p', 'muted', text), ...actions);

export const table = (headings: string[], body: HTMLElement, kind = '') =>
  h(
    'table',
    kind,
    h('thead', {}, h('tr', {}, ...headings.map((text) => h('th', { scope: 'col' }, text)))),
    body,
  );

let toastTimer = 0;

export function toast(text: string) {
  const region = document.getElementById('toast');
  if (!region) return;
  fill(region, h('p', {}, text));
  clearTimeout(toastTimer);
  toastTimer = setTimeout(() => fill(region), 4000);
}

export function copyable(text: string, label: string) {
  const code = h('pre', {}, text);
  const copy = button('Copy', async () => {
    try {
      await navigator.clipboard.writeText(text);
      toast('Copied.');
    } catch {
      // Browsers offer the clipboard only over HTTPS and on localhost.
      getSelection()?.selectAllChildren(code);
      toast('Selected. Press Ctrl+C or ⌘C to copy it.');
    }
  });
  copy.setAttribute('aria-label', `Copy ${label}`);
  return h('div', 'copyable', copy, code);
}
