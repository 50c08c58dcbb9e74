import type { ExtensionCaller } from '../../api/hooks/index.js';

/** A call that takes longer gives up its worker. */
const SLOW_MS = 1000;
/** How many calls may wait on one slow party. */
const MAX_SLOW_CALLS = 50;

/** The pass was not tried, as a party that it needs has too many calls waiting. */
export class BusyError extends Error {}

/** Keeps a slow extension or workload cluster from occupying the workers that other Clusters need. */
export class Patience {
  /** The parties whose latest call was slow, each with the number of calls that wait on it without a worker. */
  readonly #slow = new Map<string, { waiting: number }>();

  async waitFor<T>(party: string, detach: () => void, call: () => Promise<T>): Promise<T> {
    let queue = this.#slow.get(party);
    if (queue && queue.waiting >= MAX_SLOW_CALLS)
      throw new BusyError(`${party} is slow and has ${MAX_SLOW_CALLS} calls waiting`);
    const join = (): void => {
      queue = this.#slow.get(party) ?? { waiting: 0 };
      this.#slow.set(party, queue);
      queue.waiting++;
      detach();
    };
    if (queue) join();
    const timer = queue ? undefined : setTimeout(join, SLOW_MS);
    const started = performance.now();
    try {
      return await call();
    } finally {
      clearTimeout(timer);
      if (queue) queue.waiting--;
      if (performance.now() - started < SLOW_MS) this.#slow.delete(party);
    }
  }

  forget(party: string): void {
    this.#slow.delete(party);
  }

  guard(caller: ExtensionCaller, detach: () => void): ExtensionCaller {
    return {
      handlersOf: (hook) => caller.handlersOf(hook),
      call: (hook, handler, input) => this.waitFor(handler, detach, () => caller.call(hook, handler, input)),
    };
  }
}

export function isBusy(error: unknown): boolean {
  return error instanceof BusyError || (error instanceof Error && isBusy(error.cause));
}
