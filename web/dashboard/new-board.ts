import { h, toast } from './dom';
import { choice, field, group, input, openDialog } from './forms';
import type { Live } from './live';

const windows = ['day', '7d', '30d'];
const forPages = { public: ['read', 'rank', 'increment'], keys: 'url', windows };

const PRESETS = [
  {
    label: 'Likes',
    hint: 'One for each visitor and page, which they can take back.',
    settings: { ...forPages, user_limit: 1 },
  },
  {
    label: 'Claps',
    hint: 'Up to 50 for each visitor and page.',
    settings: { ...forPages, user_limit: 50 },
  },
  {
    label: 'Views',
    hint: 'One for each visitor and page every half hour.',
    settings: { ...forPages, user_limit: 1, user_limit_seconds: 1800 },
  },
  {
    label: 'Private',
    hint: 'Any keys and amounts, for your own servers. Every call needs a token.',
    settings: { windows },
  },
] as const;

export function openNewBoard(live: Live) {
  let preset: (typeof PRESETS)[number] = PRESETS[0];
  const name = input({ required: true, value: 'likes', maxlength: '64' });
  const site = input({ placeholder: 'https://example.com' });
  const siteField = field('Your site', site, 'Optional. Only its pages will be able to count.');
  const zone = input({ required: true, value: Intl.DateTimeFormat().resolvedOptions().timeZone });

  const radios = PRESETS.map((option) => {
    const onchange = () => {
      if (name.value == preset.label.toLowerCase()) name.value = option.label.toLowerCase();
      preset = option;
      siteField.hidden = !('public' in option.settings);
    };
    const box = h('input', { type: 'radio', name: 'preset', checked: option == preset, onchange });
    return choice(box, option.label, option.hint);
  });

  const create = async () => {
    const board = name.value.trim();
    if (!/^[A-Za-z0-9][\w.:-]*$/.test(board)) {
      throw new Error('A name starts with a letter or digit, and may also hold _ . : and -.');
    }
    // The same call would change an existing board's settings.
    await live.reload();
    if (live.boards.has(board)) throw new Error(`There is already a board named ${board}.`);
    const address = siteField.hidden ? '' : site.value.trim();
    const url = address.includes('://') ? address : `https://${address}`;
    if (address && !URL.canParse(url)) throw new Error(`${address} is not a site's address.`);
    await live.configure(board, {
      ...preset.settings,
      timezone: zone.value.trim(),
      origins: address ? [new URL(url).origin] : undefined,
    });
    location.hash = `#/boards/${board}/embed`;
    toast(`Created ${board}.`);
  };

  openDialog({
    title: 'New board',
    body: [
      group('Preset', h('div', 'presets', ...radios)),
      field('Name', name),
      siteField,
      field('Time zone', zone, 'Where a day begins. Fixed once the board has counts.'),
    ],
    confirm: 'Create board',
    action: create,
  });
}
