// The bar chart of daily counts.
import type { Chart as ChartClass } from 'chart.js';
import { get, type Board } from './api';
import { daysBefore, formatDay, todayIn } from './calendar';
import { fill, formatCount, h, problem } from './dom';
import { select } from './forms';
import type { Context } from './live';
import { latest, paced } from './schedule';
import type { Selection } from './selection';

// From assets/chart.js.
declare const Chart: typeof ChartClass;

interface Day {
  day: string;
  count: bigint;
}

function draw(canvas: HTMLCanvasElement, days: Day[]) {
  const style = getComputedStyle(document.body);
  const colour = (name: string) => style.getPropertyValue(`--${name}`).trim();
  Chart.defaults.font.family = style.fontFamily;
  const chart: ChartClass =
    Chart.getChart(canvas) ?? new Chart(canvas, { type: 'bar', data: { datasets: [] } });
  chart.data = {
    labels: days.map(({ day }) => formatDay(day)),
    datasets: [
      {
        data: days.map(({ count }) => Number(count)),
        backgroundColor: colour('accent-fill'),
        borderRadius: 3,
        categoryPercentage: 0.9,
      },
    ],
  };
  const color = colour('muted');
  chart.options = {
    animation: false,
    maintainAspectRatio: false,
    interaction: { mode: 'index', intersect: false },
    plugins: {
      legend: { display: false },
      tooltip: {
        displayColors: false,
        // The plotted number may have been rounded.
        callbacks: { label: ({ dataIndex }) => formatCount(days[dataIndex]?.count ?? 0) },
      },
    },
    scales: {
      x: {
        grid: { display: false, drawBorder: false },
        ticks: { color, maxRotation: 0, maxTicksLimit: 5 },
      },
      y: {
        beginAtZero: true,
        grid: { color: colour('line'), drawBorder: false },
        ticks: { color, precision: 0, maxTicksLimit: 5 },
      },
    },
  };
  chart.update();
}

export function historyChart({ live, signal }: Context, board: Board, selection: Selection) {
  const range = select(
    ['7', '30', '90', '365'].map((days) => [days, `${days} days`]),
    '30',
  );
  range.ariaLabel = 'Days of history';
  const summary = h('p');
  const canvas = h('canvas', { role: 'img', 'aria-label': 'Daily counts' });

  const load = latest(
    () => {
      const to = todayIn(board.settings.timezone);
      const from = daysBefore(to, Number(range.value) - 1);
      const key = selection.item?.key;
      return get<{ days: Day[] }>(`boards/${board.name}/history`, { key, from, to });
    },
    ({ days }) => {
      if (signal.aborted) return;
      const sum = days.reduce((total, { count }) => total + count, 0n);
      fill(summary, h('b', {}, formatCount(sum)), h('span', 'muted', ` in ${days.length} days`));
      const recent = days.slice(-7).map(({ day, count }) => `${formatDay(day)}: ${count}`);
      canvas.ariaLabel = `Daily counts, ending with ${recent.join(', ')}`;
      draw(canvas, days);
    },
    (error) => fill(summary, problem(error)),
  );

  range.onchange = load;
  selection.onChange(load);
  live.on('counts', signal, paced(2000, signal, load));
  matchMedia('(prefers-color-scheme: dark)').addEventListener('change', load, { signal });
  signal.addEventListener('abort', () => Chart.getChart(canvas)?.destroy());
  void load();
  return h('div', 'stack', h('div', 'spread', summary, range), h('div', 'chart', canvas));
}
