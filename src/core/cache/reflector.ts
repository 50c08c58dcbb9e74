import type { Logger } from 'pino';
import {
  ApiError,
  type Client,
  type KindOf,
  type KubeObject,
  messageOf,
  type Selection,
  UnknownKindError,
  type WatchEvent,
} from '../../kube/index.js';
import { type Clock, pause } from '../clock.js';
import { type BackoffOptions, backoffMs, jitter } from '../queue/backoff.js';

/** A watch that ends sooner, with nothing to show, counts as a failure: otherwise it would be reopened in a spin. */
const SHORTEST_HEALTHY_WATCH_MS = 1000;
const LONGEST_RETRY_AFTER_MS = 60_000;
/** Someone may be installing the CRD this very moment, and asking is cheap. */
const LONGEST_WAIT_FOR_KIND_MS = 5000;

export interface ReflectorOptions extends Selection {
  metadataOnly?: boolean | undefined;
  /** Default 500. */
  pageSize?: number | undefined;
  /** A watch that is silent for this long is reopened. Default 90 s. */
  idleTimeoutMs?: number | undefined;
  /** Default: from 200 ms to 30 s. */
  backoff?: BackoffOptions | undefined;
}

export interface ReflectorSink<T> {
  /** Sees each object as it arrives, so that a long list is never held in its full size. */
  prepare(object: T): T;
  replace(objects: T[]): void;
  put(object: T): void;
  delete(object: T): void;
}

/** Mirrors a collection into a sink: lists, then watches from there, and lists again only when it cannot resume. */
export class Reflector<T extends KubeObject> {
  /** Everything up to this version has reached the sink. */
  resourceVersion: string | undefined;
  /** Why the sink may be stale; `undefined` while all is well. */
  error: unknown;
  private state: 'listing' | 'watching' = 'listing';
  private failures = 0;

  constructor(
    private readonly kind: KindOf<T>,
    private readonly options: ReflectorOptions,
    private readonly sink: ReflectorSink<T>,
    private readonly context: { client: Client; log: Logger; clock: Clock },
  ) {}

  /** Never rejects, and ends only when `signal` aborts. */
  async run(signal: AbortSignal): Promise<void> {
    while (!signal.aborted) {
      try {
        await (this.state === 'listing' ? this.list(signal) : this.watch(signal));
      } catch (error) {
        if (!signal.aborted) await pause(this.context.clock, this.recover(error), signal);
      }
    }
  }

  private async list(signal: AbortSignal): Promise<void> {
    const objects: T[] = [];
    let listedAt: string | undefined;
    for await (const { items, resourceVersion } of this.context.client.pages(this.kind, { ...this.options, signal })) {
      for (const item of items) objects.push(this.sink.prepare(item));
      listedAt = resourceVersion;
    }
    [this.resourceVersion, this.state, this.error] = [listedAt, 'watching', undefined];
    this.sink.replace(objects);
  }

  private async watch(signal: AbortSignal): Promise<void> {
    const { client, clock } = this.context;
    const { resourceVersion } = this;
    let openedAt = Number.POSITIVE_INFINITY;
    const wasHealthy = () =>
      this.resourceVersion !== resourceVersion || clock.now() - openedAt >= SHORTEST_HEALTHY_WATCH_MS;
    const onOpen = () => {
      [openedAt, this.error] = [clock.now(), undefined];
    };
    try {
      await client.watch(this.kind, { ...this.options, resourceVersion, signal, onOpen }, (event) =>
        this.receive(event),
      );
    } finally {
      if (wasHealthy()) this.failures = 0;
    }
    if (!wasHealthy()) throw new Error('the watch ended at once');
  }

  private receive({ type, object }: WatchEvent<T>): void {
    this.resourceVersion = object.metadata.resourceVersion;
    if (type === 'DELETED') this.sink.delete(this.sink.prepare(object));
    else if (type !== 'BOOKMARK') this.sink.put(this.sink.prepare(object));
  }

  /** Chooses the next state, and returns how long to wait before it. */
  private recover(error: unknown): number {
    const refusal = error instanceof ApiError ? error : undefined;
    const versionIsGone =
      refusal?.status === 410 || refusal?.causes.some(({ reason }) => reason === 'ResourceVersionTooLarge');
    if (versionIsGone || refusal?.status === 404) this.state = 'listing';
    if (refusal?.status === 404) this.context.client.discovery.forget(this.kind);
    this.error = error;
    this.failures += 1;
    const backoff = jitter(backoffMs(this.options.backoff ?? { baseMs: 200, maxMs: 30_000 }, this.failures));
    const waitMs =
      error instanceof UnknownKindError || refusal?.status === 404
        ? Math.min(backoff, LONGEST_WAIT_FOR_KIND_MS)
        : Math.max(backoff, Math.min(refusal?.retryAfterMs ?? 0, LONGEST_RETRY_AFTER_MS));
    // One broken watch is routine; after that, say so ever more rarely.
    const isNews = this.failures > 1 && Number.isInteger(Math.log2(this.failures));
    this.context.log[isNews ? 'warn' : 'debug'](
      { error: messageOf(error), failures: this.failures },
      'cannot list or watch',
    );
    return waitMs;
  }
}
