import type { Outcome } from './api';
import { write, type Reply, type Source } from './source';
import { announcePress } from './stream';

// Shows a press at once and sends it in its turn; `draw` is called whenever the value moves. Gives
// whether the press adds.
//
// The guess hides the stream until the last press is answered, so a press that the stream reports
// first is not added twice.
export function press(source: Source, max: number | undefined, draw: () => void): boolean {
  const { count, mine } = source.guess ?? source;
  const undo = max ? max == 1 && mine > 0 : mine == 1;
  if (!undo && max && mine >= max) return false;
  const by = undo ? -1 : 1;
  const guess = { count: count == null ? count : count + BigInt(by), mine: mine + by };
  source.guess = guess;
  draw();

  const release = () => {
    if (source.guess == guess) delete source.guess;
    draw();
  };
  source.queue = source.queue?.then(async () => {
    let reply: Outcome<Reply>;
    // With the limit unknown, a second press may be a clap. Only a refusal makes it an unlike.
    if (!undo || (!max && source.mine)) reply = await write(source, 'increment');
    if (undo && (max ?? source.max) == 1) reply = await write(source, 'undo');
    if (!reply) return release();
    announcePress();
    guess.count = reply.count;
    guess.mine = source.mine;
    draw();
    // Events from before the write may still be on their way.
    setTimeout(release, 300);
  });
  return !undo;
}
