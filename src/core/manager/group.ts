import { sharedAbortController, untilAborted } from '../clock.js';
import type { Runnable } from '../runnable.js';

/** Runnables that start together and stop together. */
export class Group {
  private readonly members: Runnable[] = [];
  private readonly lifetime = sharedAbortController();
  private state: 'new' | 'running' | 'stopping' = 'new';

  constructor(private readonly onFailure: (error: unknown) => void) {}

  /** One that joins late starts at once. */
  add(runnable: Runnable): void {
    if (this.state === 'stopping') throw new Error('the manager has stopped');
    this.members.push(runnable);
    if (this.state === 'running') void this.launch(runnable);
  }

  /** Resolves once each has started or failed. */
  async start(): Promise<void> {
    if (this.state !== 'new') return;
    this.state = 'running';
    await Promise.all(this.members.map((runnable) => this.launch(runnable)));
  }

  /** Tells all work to end at once. */
  abort(reason: unknown): void {
    this.lifetime.abort(reason);
  }

  /** Resolves to whether all stopped cleanly before `deadline`. Either way, their signal then aborts. */
  async stop(deadline: AbortSignal): Promise<boolean> {
    const started = this.state === 'running' ? this.members : [];
    this.state = 'stopping';
    const stops = started.map(async (runnable) => runnable.stop?.());
    const outcomes = await untilAborted(Promise.allSettled(stops), deadline).catch(() => undefined);
    this.abort(new Error('the manager has stopped'));
    for (const outcome of outcomes ?? []) if (outcome.status === 'rejected') this.onFailure(outcome.reason);
    return started.length === 0 || outcomes?.every(({ status }) => status === 'fulfilled') === true;
  }

  private async launch(runnable: Runnable): Promise<void> {
    try {
      await runnable.start(this.lifetime.signal);
    } catch (error) {
      if (this.state === 'running') this.onFailure(error);
    }
  }
}
