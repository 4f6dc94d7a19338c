// Judges a history of additions and reads from the outside, after Jepsen's counter check: a read
// is at least what was acknowledged before it began, and at most what had been sent when it ended.
//
// A write is {amounts: {COUNTER: positive number}, attempts: [{server, start, end, outcome}]}.
// An outcome is 'applied', 'repeated' (it had counted already), 'refused' or 'unknown'.
// A read is {counter, kind, value, server, start, end}, of the kind 'count' or 'ranking'.

// How many milliseconds a write may take to show in another server's count, and in any ranking or
// total. With none, no two writes may reply with the same count either.
export const AT_ONCE = { count: 0, ranking: 0 };
export const GOOGLE_DELAYS = { count: 2000, ranking: 90_000 };

const succeeded = ({ outcome }) => outcome === 'applied' || outcome === 'repeated';
const add = (a, b) => a + b;

// From [time, value] pairs, a function that gives the values before a time, combined.
function runningResult(events, combine) {
  events.sort(([a], [b]) => a - b);
  const results = [0];
  for (const [, value] of events) results.push(combine(results.at(-1), value));
  return (time) => {
    let [low, high] = [0, events.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (events[middle][0] < time) low = middle + 1;
      else high = middle;
    }
    return results[low];
  };
}

function append(lists, name, item) {
  if (!lists.has(name)) lists.set(name, []);
  lists.get(name).push(item);
}

// A function from a name to the running result of its events.
function runningResults(lists, combine) {
  const results = new Map([...lists].map(([name, each]) => [name, runningResult(each, combine)]));
  return (name, time) => results.get(name)?.(time) ?? 0;
}

function sumsOf(writes) {
  const [sent, acknowledged, own] = [new Map(), new Map(), new Map()];
  for (const { amounts, attempts } of writes) {
    const starts = attempts.flatMap(({ outcome, start }) => (outcome === 'refused' ? [] : start));
    const [first] = attempts.filter(succeeded).sort((a, b) => a.end - b.end);
    for (const [counter, amount] of Object.entries(amounts)) {
      if (starts.length > 0) append(sent, counter, [Math.min(...starts), amount]);
      if (first) append(acknowledged, counter, [first.end, amount]);
      if (first?.outcome === 'applied') {
        append(own, `${first.server} ${counter}`, [first.end, amount]);
      }
    }
  }
  return {
    sent: runningResults(sent, add),
    acknowledged: runningResults(acknowledged, add),
    own: runningResults(own, add),
  };
}

// What each counter must hold once all is quiet: one number, if every outcome is known.
export function finalBounds(writes) {
  const { sent, acknowledged } = sumsOf(writes);
  return (counter) => [acknowledged(counter, Infinity), sent(counter, Infinity)];
}

function* violationsOfWrites(writes) {
  for (const write of writes) {
    const number = (wanted) => write.attempts.filter(({ outcome }) => outcome === wanted).length;
    if (number('applied') > 1) yield `counted twice: ${JSON.stringify(write)}`;
    if (number('repeated') > 0 && number('applied') + number('unknown') === 0) {
      yield `called a repeat, though it never counted: ${JSON.stringify(write)}`;
    }
  }
}

// A read with `reply: true` is the count in the reply to a write that was applied.
export function* violations({ writes, reads }, delays) {
  yield* violationsOfWrites(writes);
  const { sent, acknowledged, own } = sumsOf(writes);
  const shown = new Map();
  for (const { counter, end, value } of reads) append(shown, counter, [end, value]);
  const highestShown = runningResults(shown, Math.max);
  const replies = new Set();

  for (const read of reads) {
    const { counter, kind, value, server, start, end } = read;
    const due = start - delays[kind];
    const here = `${server} ${counter}`;
    const recentHere = kind === 'count' ? own(here, start) - own(here, due) : 0;
    const [least, most] = [acknowledged(counter, due) + recentHere, sent(counter, end)];
    if (!(value >= least && value <= most)) {
      yield `outside ${least}..${most}: ${JSON.stringify(read)}`;
    } else if (value < highestShown(counter, due)) {
      yield `below the ${highestShown(counter, due)} shown earlier: ${JSON.stringify(read)}`;
    }
    if (!read.reply || delays.count > 0) continue;
    if (replies.has(`${counter} ${value}`)) yield `a count given twice: ${JSON.stringify(read)}`;
    replies.add(`${counter} ${value}`);
  }
}
