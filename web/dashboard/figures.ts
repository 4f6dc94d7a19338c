// A board's live figures, as the overview and the board's own page show them.
import type { Board } from './api';
import { formatCount, formatShort, h } from './dom';
import type { Change, Context } from './live';

// Text that follows a board. It is left alone while unchanged, so that it can be selected.
function liveText({ live, signal }: Context, change: Change, text: () => string) {
  const node = new Text(text());
  live.on(change, signal, () => {
    const now = text();
    if (node.data != now) node.data = now;
  });
  return node;
}

export const liveTotal = (context: Context, board: string, format = formatCount) =>
  liveText(context, `total ${board}`, () => format(context.live.boards.get(board)?.total ?? 0));

export const liveSize = (context: Context, board: string, format: (size: number) => string) =>
  liveText(context, `total ${board}`, () => format(context.live.boards.get(board)?.size ?? 0));

const sum = (steps: number[]) => steps.reduce((total, step) => total + step, 0);

const formatRate = (rate: number) => (Math.abs(rate) < 1e6 ? formatCount : formatShort)(rate);

// By the second over the last five if the board is busy, else what the last minute brought.
export const liveRate = (context: Context, board: string) =>
  liveText(context, `rate ${board}`, () => {
    const steps = context.live.movement(board);
    const recent = steps.slice(-5);
    return recent.every((step) => step > 0)
      ? `${formatRate(Math.round(sum(recent) / recent.length))}/s`
      : `${formatRate(sum(steps))}/min`;
  });

export function sparkline({ live, signal }: Context, board: string) {
  const namespace = 'http://www.w3.org/2000/svg';
  const svg = document.createElementNS(namespace, 'svg');
  svg.setAttribute('class', 'sparkline');
  svg.setAttribute('viewBox', '0 0 60 20');
  svg.setAttribute('preserveAspectRatio', 'none');
  svg.setAttribute('aria-hidden', 'true');
  const bars = svg.appendChild(document.createElementNS(namespace, 'path'));
  const draw = () => {
    const steps = live.movement(board);
    const peak = Math.max(1, ...steps);
    const heights = steps.map((step) => 1 + (19 * Math.max(0, step)) / peak);
    bars.setAttribute('d', heights.map((height, x) => `M${x + 0.5} 20v${-height}`).join(''));
  };
  draw();
  live.on(`rate ${board}`, signal, draw);
  return svg;
}

function accessLabel({ demo, settings }: Board) {
  if (demo) return 'Demo';
  if (settings.public.includes('increment')) return 'Public';
  return settings.public.length ? 'Public to read' : 'Private';
}

export function badges(board: Board) {
  const { user_limit, user_limit_seconds } = board.settings;
  const period = user_limit_seconds ? ` per ${formatSeconds(user_limit_seconds)}` : '';
  return h(
    'span',
    'badges',
    h('span', 'badge', accessLabel(board)),
    !!user_limit && h('span', 'badge', `${formatCount(user_limit)} per user${period}`),
  );
}

function formatSeconds(seconds: number) {
  if (seconds % 3600 == 0) return `${seconds / 3600} h`;
  return seconds % 60 == 0 ? `${seconds / 60} min` : `${seconds} s`;
}
