// One editor for each kind of setting. `value()` gives what PATCH takes; null restores the default.
import { h } from './dom';
import { checkboxes, field, group, input, select } from './forms';

export interface Editor {
  node: HTMLElement;
  value(): unknown;
}

export type EditorFor = (label: string, hint: string, current: unknown) => Editor;

export const text: EditorFor = (label, hint, current) => {
  const box = input({ value: (current as string | null) ?? '' });
  return { node: field(label, box, hint), value: () => box.value.trim() || null };
};

export const number: EditorFor = (label, hint, current) => {
  const box = input({ value: `${current ?? ''}`, inputmode: 'numeric' });
  const value = () => {
    const digits = box.value.trim();
    if (!/^\d*$/.test(digits)) throw new Error(`“${label}” takes a whole number, in digits only.`);
    return digits ? BigInt(digits) : null;
  };
  return { node: field(label, box, hint), value };
};

// One item a line. Keys may hold commas and spaces, so only other lists are split at those too.
export const list =
  (separator: RegExp): EditorFor =>
  (label, hint, current) => {
    const lines = (current as string[] | null) ?? [];
    const box = h('textarea', { rows: '2', spellcheck: 'false' }, lines.join('\n'));
    const value = () => {
      const items = box.value.split(separator).filter(Boolean);
      return items.length ? items : null;
    };
    return { node: field(label, box, hint), value };
  };

export const oneOf =
  (options: [value: string | boolean, label: string][]): EditorFor =>
  (label, hint, current) => {
    const box = select(
      options.map(([value, name]) => [`${value}`, name]),
      `${current}`,
    );
    return { node: field(label, box, hint), value: () => options[box.selectedIndex]?.[0] };
  };

export const someOf =
  (options: [value: string, label: string][]): EditorFor =>
  (label, hint, current) => {
    const { node, values } = checkboxes(options, current as string[]);
    return { node: group(label, node, h('p', 'hint', hint)), value: values };
  };
