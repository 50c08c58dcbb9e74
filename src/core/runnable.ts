/** A part of a process that a manager starts and stops. */
export interface Runnable {
  /** Default true. Set it to false for what every replica must run, such as a server. */
  readonly needsLeadership?: boolean;
  /**
   * Resolves once started; a rejection stops the manager. `signal` aborts when all work must end at once: leadership
   * was lost, or a shutdown is over.
   */
  start(signal: AbortSignal): Promise<void> | void;
  /** Finishes the work in hand. May be called while `start` is still pending. */
  stop?(): Promise<void> | void;
}
