import { setMaxListeners } from 'node:events';

/** Time, replaceable in tests. */
export interface Clock {
  /** Milliseconds that never run backwards. */
  now(): number;
  /** Calls `callback` once after `ms`. The returned function cancels that. */
  after(ms: number, callback: () => void): () => void;
}

/** Node fires a longer timer at once. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

export const systemClock: Clock = {
  now: () => performance.now(),
  after(ms, callback) {
    const timer = setTimeout(callback, Math.min(ms, LONGEST_TIMER_MS));
    return () => clearTimeout(timer);
  },
};

/** Resolves after `ms`, or as soon as `signal` aborts. */
export function pause(clock: Clock, ms: number, signal: AbortSignal): Promise<void> {
  if (signal.aborted) return Promise.resolve();
  return new Promise((resolve) => {
    const finish = () => {
      cancel();
      signal.removeEventListener('abort', finish);
      resolve();
    };
    const cancel = clock.after(ms, finish);
    signal.addEventListener('abort', finish);
  });
}

/** Calls `callback` every `ms`, a little later at random so that timers drift apart, until `signal` aborts. */
export async function repeat(clock: Clock, ms: number, signal: AbortSignal, callback: () => void): Promise<void> {
  for (;;) {
    await pause(clock, ms * (1 + Math.random() / 10), signal);
    if (signal.aborted) return;
    callback();
  }
}

/** Settles as `promise` does, or rejects as soon as `signal` aborts. */
export function untilAborted<T>(promise: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return promise;
  return new Promise((resolve, reject) => {
    const onAbort = () => reject(signal.reason);
    if (signal.aborted) onAbort();
    else signal.addEventListener('abort', onAbort);
    promise.then(resolve, reject).finally(() => signal.removeEventListener('abort', onAbort));
  });
}

/** For a signal that many calls listen to at once, which Node would otherwise report as a leak. */
export function sharedAbortController(): AbortController {
  const controller = new AbortController();
  setMaxListeners(0, controller.signal);
  return controller;
}
