import type { ExtensionCaller } from '../../api/hooks/index.js';
import type { ReconcileContext } from '../../core/index.js';

/** A pass whose call takes longer gives up its worker. */
const SLOW_MS = 1000;

/** The pass was set aside, as a party that it needs is slow and has enough to do. */
class BusyError extends Error {}

export function isBusy(error: unknown): boolean {
  return error instanceof BusyError || (error instanceof Error && isBusy(error.cause));
}

interface Party {
  /** Whether its latest call was slow. */
  slow: boolean;
  /** The keys of the passes that run without a worker because of it. */
  admitted: Set<string>;
  /** The keys that wait for a place, with their priorities. */
  parked: Map<string, number>;
}

/** One pass's calls to extensions and workload clusters. */
export interface Errands {
  run<T>(party: string, call: () => Promise<T>): Promise<T>;
  guard(caller: ExtensionCaller): ExtensionCaller;
  /** Call when the pass has ended. */
  finish(): void;
}

/**
 * Keeps a slow extension handler or workload cluster from occupying the workers that other Clusters need. Each slow party gets
 * places of its own, as many as there are workers: more calls at once would only make it slower.
 */
export class Patience {
  readonly #parties = new Map<string, Party>();

  constructor(
    private readonly places: number,
    private readonly wake: (key: string, priority: number) => void,
  ) {}

  errandsOf(key: string, pass: ReconcileContext): Errands {
    const run = <T>(party: string, call: () => Promise<T>): Promise<T> => this.#run(party, key, pass, call);
    return {
      run,
      guard: (caller) => ({
        handlersOf: (hook) => caller.handlersOf(hook),
        call: (hook, handler, input) => run(handler, () => caller.call(hook, handler, input)),
      }),
      finish: () => {
        for (const [name, party] of this.#parties) this.#leave(name, party, key);
      },
    };
  }

  async #run<T>(name: string, key: string, pass: ReconcileContext, call: () => Promise<T>): Promise<T> {
    const known = this.#parties.get(name);
    const hasPlace = () => [...this.#parties.values()].some(({ admitted }) => admitted.has(key));
    if (known?.slow && known.admitted.size >= this.places && !hasPlace()) {
      known.parked.set(key, pass.priority);
      throw new BusyError(`${name} is slow, and ${known.admitted.size} Clusters are waiting for it`);
    }
    const admit = (): void => {
      const party = this.#parties.get(name) ?? { slow: true, admitted: new Set(), parked: new Map() };
      this.#parties.set(name, party);
      party.slow = true;
      party.admitted.add(key);
      party.parked.delete(key);
      pass.detach();
    };
    if (known?.slow) admit();
    const started = performance.now();
    const timer = setTimeout(admit, SLOW_MS);
    try {
      return await call();
    } finally {
      clearTimeout(timer);
      const party = this.#parties.get(name);
      if (party) party.slow = performance.now() - started >= SLOW_MS;
    }
  }

  #leave(name: string, party: Party, key: string): void {
    if (!party.admitted.delete(key)) return;
    const waiting = [...party.parked].sort(([, a], [, b]) => b - a);
    for (const [parked, priority] of party.slow ? waiting.slice(0, 1) : waiting) {
      party.parked.delete(parked);
      this.wake(parked, priority);
    }
    if (party.admitted.size === 0 && waiting.length === 0) this.#parties.delete(name);
  }
}
