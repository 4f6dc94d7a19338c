// Repeated work that ends with the view that started it.

// Runs `task` at this interval while the tab is in sight.
export function every(milliseconds: number, signal: AbortSignal, task: () => unknown) {
  const timer = setInterval(() => document.hidden || task(), milliseconds);
  signal.addEventListener('abort', () => clearInterval(timer));
}

export const sleep = (milliseconds: number) =>
  new Promise((resolve) => setTimeout(resolve, milliseconds));

// Gives a function that runs `task` at once, or, if it ran lately, once more after a pause. However
// busy a board is, the last change is shown and the server is asked at a bounded rate.
export function paced(pauseMilliseconds: number, signal: AbortSignal, task: () => Promise<void>) {
  let wanted = false;
  let running = false;
  return async () => {
    wanted = true;
    if (running) return;
    running = true;
    while (wanted && !signal.aborted) {
      wanted = false;
      await task();
      await sleep(pauseMilliseconds);
    }
    running = false;
  };
}

// Gives a function that loads and shows, dropping any answer that a later call has overtaken.
export function latest<T>(
  load: () => Promise<T>,
  show: (value: T) => void,
  fail: (error: unknown) => void,
) {
  let calls = 0;
  return async () => {
    const call = ++calls;
    try {
      const value = await load();
      if (call == calls) show(value);
    } catch (error) {
      if (call == calls) fail(error);
    }
  };
}
