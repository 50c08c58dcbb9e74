import { setMaxListeners } from 'node:events';
import type { Controller, ControllerOptions, Manager, ReconcileContext } from '../core/index.js';

/** Lets reconciles run, or holds them all back. Keys that come up while it is closed are queued again when it opens. */
export class WriteGate {
  #closed: string | undefined;
  readonly #running = new Set<AbortController>();
  /** For each controller, the priority of each key that was held back. */
  readonly #held = new Map<Controller, Map<string, number>>();

  constructor(private readonly manager: Manager) {}

  /** Why nothing may be written; undefined while the gate is open. */
  get closed(): string | undefined {
    return this.#closed;
  }

  /** Also aborts the reconciles that are running. */
  close(reason: string): void {
    this.#closed = reason;
    for (const running of this.#running) running.abort(new Error(reason));
  }

  open(): void {
    this.#closed = undefined;
    for (const [controller, keys] of this.#held) {
      for (const [key, priority] of keys) controller.enqueue(key, { priority });
      keys.clear();
    }
  }

  /** Like `Manager.controller`, for a controller that obeys this gate. */
  controller(options: ControllerOptions): Controller {
    const held = new Map<string, number>();
    const reconcile = async (key: string, run: ReconcileContext) => {
      if (this.#closed !== undefined) return void held.set(key, run.priority);
      const running = new AbortController();
      const { signal } = running;
      // Every request of a reconcile listens to it.
      setMaxListeners(0, signal);
      run.signal.addEventListener('abort', () => running.abort(run.signal.reason));
      this.#running.add(running);
      try {
        // Inheriting keeps the context's logger lazy.
        const gated = Object.assign(Object.create(run), { signal, client: run.client.withSignal(signal) });
        return await options.reconcile(key, gated);
      } catch (error) {
        if (!signal.aborted || run.signal.aborted) throw error;
      } finally {
        this.#running.delete(running);
        if (signal.aborted && this.#closed !== undefined) held.set(key, run.priority);
        else if (signal.aborted && !run.signal.aborted) controller.enqueue(key, { priority: run.priority });
      }
    };
    const controller = this.manager.controller({ ...options, reconcile });
    this.#held.set(controller, held);
    return controller;
  }
}
