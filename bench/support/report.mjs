// How often to measure, what to leave out, and how to print the figures.

// BENCH_QUICK=1 asks for one short round on less data.
export const quick = process.env.BENCH_QUICK === '1';

// BENCH_ONLY is a regular expression that picks rows by their titles.
export const wanted = (title) => new RegExp(process.env.BENCH_ONLY ?? '', 'i').test(title);

export function percentile(values, fraction) {
  const sorted = [...values].sort((a, b) => a - b);
  return sorted[Math.min(sorted.length - 1, Math.floor(sorted.length * fraction))];
}

export const median = (values) => percentile(values, 0.5);

// Runs the measurements in turn, three times over, so that a noisy minute hits them alike. Each
// gives a number or an object of numbers. Gives their medians, in the same order and shape.
export async function interleaved(measurements, rounds = quick ? 1 : 3) {
  const samples = measurements.map(() => []);
  for (let round = 0; round < rounds; round++) {
    for (const [index, measure] of measurements.entries())
      samples[index].push(await measure(round));
  }
  return samples.map((taken) => {
    if (typeof taken[0] === 'number') return median(taken);
    const middle = (name) => [name, median(taken.map((sample) => sample[name]))];
    return Object.fromEntries(Object.keys(taken[0]).map(middle));
  });
}

const digits = new Intl.NumberFormat('en', { maximumSignificantDigits: 3 });
const compact = new Intl.NumberFormat('en', { maximumSignificantDigits: 3, notation: 'compact' });

export const format = {
  count: (value) => compact.format(value).replace('K', 'k'),
  rate: (perSecond) => `${format.count(perSecond)}/s`,
  ms: (milliseconds) => `${digits.format(milliseconds)} ms`,
  seconds: (seconds) => `${digits.format(seconds)} s`,
  bytes: (bytes) =>
    bytes < 1e5 ? `${digits.format(bytes)} B` : `${digits.format(bytes / 1e6)} MB`,
  ratio: (ratio) => `${ratio.toFixed(ratio < 10 ? 2 : 1)}x`,
};

// Gives a function that prints one row of a Markdown table, after the heading if it is the first.
export function table(title, columns) {
  const line = (cells) => `| ${cells.join(' | ')} |`;
  let heading = `\n### ${title}\n\n${line(columns)}\n|${'---|'.repeat(columns.length)}\n`;
  return (...cells) => {
    console.log(heading + line(cells));
    heading = '';
  };
}
