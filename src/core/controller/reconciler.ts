import type { Logger } from 'pino';
import type { Client } from '../../kube/index.js';

export interface ReconcileContext {
  /** Aborts on timeout, when leadership is lost, and when a shutdown has waited long enough. */
  readonly signal: AbortSignal;
  /** Names the controller and the key. */
  readonly log: Logger;
  /** The manager's client, bound to `signal`. */
  readonly client: Client;
  /** The priority at which the key was queued. */
  readonly priority: number;
  /** How many reconciles of this key have failed in a row. */
  readonly failures: number;
  /** Frees this reconcile's worker for other keys. Its own key stays held until it ends. */
  detach(): void;
}

export interface ReconcileResult {
  /** Reconciles the key again after this many milliseconds; 0 for as soon as its turn comes. */
  requeueAfter?: number | undefined;
  /** For that turn. Default: this one's. */
  priority?: number | undefined;
}

// biome-ignore lint/suspicious/noConfusingVoidType: a callback need not return anything
export type Answer<R> = R | void | Promise<R | void>;

/** `key` is `namespace/name`. Throwing retries it with backoff. */
export type Reconciler = (key: string, context: ReconcileContext) => Answer<ReconcileResult>;

/** A failure that retrying cannot cure. It is logged, and the key waits for its next event. */
export class TerminalError extends Error {
  override readonly name = 'TerminalError';
}
