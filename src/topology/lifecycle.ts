import type { ExtensionCaller, HookInput, LifecycleHook } from '../api/hooks/index.js';
import type { Cluster } from '../api/index.js';
import { annotations } from '../api/names.js';
import { isPrivateKey } from './bookkeeping.js';
import { isBulky, without } from './objects.js';

/** A hook's answer that holds an operation back. */
export interface Block {
  hook: LifecycleHook;
  message: string;
  /** Undefined where only a change to the Cluster lifts it. */
  retryAfterSeconds?: number;
}

/** The Cluster as extensions get it. */
export function clusterForHooks({ apiVersion, kind, metadata, spec }: Cluster): Cluster {
  const kept = without(metadata.annotations, (key) => isBulky(key) || isPrivateKey(key));
  return { apiVersion, kind, metadata: { ...metadata, annotations: kept, managedFields: undefined }, spec };
}

/** Calls lifecycle hooks for one pass over one Cluster, and keeps track of those that are owed. */
export class Lifecycle {
  /** The hooks that hold something back in this pass. */
  readonly blocks: Block[] = [];
  readonly #cluster: Cluster;
  readonly #pending: Set<string>;
  readonly #extensions: ExtensionCaller | undefined;
  readonly #standing: readonly Block[];

  /** Without `extensions` hooks are off. `standing` are earlier answers whose time is not up; they are not asked again. */
  constructor(cluster: Cluster, extensions: ExtensionCaller | undefined, standing: readonly Block[] = []) {
    this.#cluster = cluster;
    this.#pending = new Set(cluster.metadata.annotations?.[annotations.pendingHooks]?.split(',').filter(Boolean));
    this.#extensions = extensions;
    this.#standing = standing;
  }

  get enabled(): boolean {
    return this.#extensions !== undefined;
  }

  /** The value of the pending-hooks annotation. */
  get annotation(): string | undefined {
    return [...this.#pending].sort().join(',') || undefined;
  }

  owes(hook: LifecycleHook): boolean {
    return this.#pending.has(hook);
  }

  owe(...hooks: LifecycleHook[]): void {
    if (this.enabled) for (const hook of hooks) this.#pending.add(hook);
  }

  forget(...hooks: LifecycleHook[]): void {
    for (const hook of hooks) this.#pending.delete(hook);
  }

  isBlocking(...hooks: LifecycleHook[]): boolean {
    return this.blocks.some(({ hook }) => hooks.includes(hook));
  }

  /** Calls every handler of a hook, and tells whether all of them let the operation go on. */
  async permits<H extends LifecycleHook>(hook: H, details: Omit<HookInput<H>, 'cluster'>): Promise<boolean> {
    const handlers = (await this.#extensions?.handlersOf(hook)) ?? [];
    if (handlers.length === 0) return true;
    const block = this.#standing.find((earlier) => earlier.hook === hook) ?? (await this.#ask(hook, handlers, details));
    if (block) this.blocks.push(block);
    return !block;
  }

  /** As `permits`, for a hook that is called only while it is owed. */
  async settle<H extends LifecycleHook>(hook: H, details: Omit<HookInput<H>, 'cluster'>): Promise<boolean> {
    if (!this.enabled || !this.owes(hook)) return true;
    if (!(await this.permits(hook, details))) return false;
    this.forget(hook);
    return true;
  }

  async #ask<H extends LifecycleHook>(hook: H, handlers: string[], details: object): Promise<Block | undefined> {
    const cluster = clusterForHooks(this.#cluster);
    cluster.metadata.annotations = without(
      { ...cluster.metadata.annotations, [annotations.pendingHooks]: this.annotation ?? '' },
      (key) => key === annotations.pendingHooks && !this.annotation,
    );
    const waits: number[] = [];
    const messages: string[] = [];
    for (const handler of handlers) {
      const reply = await this.#extensions?.call(hook, handler, { cluster, ...details } as HookInput<H>);
      const { retryAfterSeconds, message } = reply as { retryAfterSeconds?: number; message?: string };
      if (!retryAfterSeconds) continue;
      waits.push(Math.max(1, retryAfterSeconds));
      messages.push(message ? `${handler}: ${message}` : handler);
    }
    return waits.length > 0 ? { hook, retryAfterSeconds: Math.min(...waits), message: messages.join('; ') } : undefined;
  }
}
