// Fields, forms and the dialogs that confirm a change.
import { button, fill, h, problem, type Child } from './dom';

let ids = 0;

type Control = HTMLInputElement | HTMLSelectElement | HTMLTextAreaElement;

export function field(label: string, control: Control, hint?: string) {
  control.id = `field-${++ids}`;
  if (hint) control.setAttribute('aria-describedby', `${control.id}-hint`);
  return h(
    'div',
    'field',
    h('label', { for: control.id }, label),
    control,
    hint && h('p', { id: `${control.id}-hint`, class: 'hint' }, hint),
  );
}

export const input = (attributes: Record<string, string | boolean | undefined> = {}) =>
  h('input', { autocomplete: 'off', autocapitalize: 'off', spellcheck: 'false', ...attributes });

// Options are [value, label].
export const select = (options: (readonly [string, string])[], chosen?: string) =>
  h(
    'select',
    {},
    ...options.map(([value, label]) => new Option(label, value, false, value == chosen)),
  );

export const choice = (box: HTMLInputElement, label: string, hint?: string) =>
  h('label', 'choice', box, h('span', {}, label, hint && h('span', 'hint', ` ${hint}`)));

export function checkboxes(options: [value: string, label: string][], chosen: string[]) {
  const boxes = options.map(([value, label]) => ({
    label,
    box: h('input', { type: 'checkbox', value, checked: chosen.includes(value) }),
  }));
  return {
    node: h('div', 'choices', ...boxes.map(({ box, label }) => choice(box, label))),
    values: () => boxes.filter(({ box }) => box.checked).map(({ box }) => box.value),
  };
}

export const group = (legend: string, ...children: Child[]) =>
  h('fieldset', {}, h('legend', {}, legend), ...children);

// Runs `submit` once at a time, and shows what it throws above the buttons.
export function form(body: Child[], buttons: Child[], submit: () => Promise<unknown>) {
  const outcome = h('div', 'outcome');
  let busy = false;
  const onsubmit = async (event: Event) => {
    event.preventDefault();
    if (busy) return;
    busy = true;
    fill(outcome);
    await submit().catch((error) => fill(outcome, problem(error)));
    busy = false;
  };
  return h('form', { class: 'stack', onsubmit }, ...body, outcome, h('div', 'actions', ...buttons));
}

export const submitButton = (label: string) => h('button', 'button primary', label);

interface Dialog {
  title: string;
  body: Child[];
  // Without these, the dialog only informs.
  confirm?: string;
  action?: () => Promise<unknown>;
}

// Stays open, with the reason, if the action fails.
export function openDialog({ title, body, confirm, action }: Dialog) {
  const id = `dialog-${++ids}`;
  const dialog = h('dialog', { 'aria-labelledby': id });
  dialog.onclose = () => dialog.remove();
  const cancel = button(confirm ? 'Cancel' : 'Done', () => dialog.close());
  const content = form(body, [cancel, confirm && submitButton(confirm)], async () => {
    await action?.();
    dialog.close();
  });
  dialog.append(h('h2', { id }, title), content);
  document.body.append(dialog);
  dialog.showModal();
}
