/** Any number is a priority; higher goes first. */
export const Priority = { low: -100, normal: 0, high: 100 } as const;

/** Distinct keys, ordered by priority and then by arrival. */
export class PrioritySet {
  /** Each key is in exactly the level of its priority. No level is empty. */
  private readonly levels = new Map<number, Set<string>>();
  private readonly priorities = new Map<string, number>();

  get size(): number {
    return this.priorities.size;
  }

  /** A key that is present keeps its place, unless `priority` is higher: then it joins the end of that level. */
  add(key: string, priority: number): void {
    const present = this.priorities.get(key);
    if (present !== undefined) {
      if (present >= priority) return;
      this.leave(key, present);
    }
    this.priorities.set(key, priority);
    this.levels.set(priority, (this.levels.get(priority) ?? new Set<string>()).add(key));
  }

  shift(lowest = Number.NEGATIVE_INFINITY): { key: string; priority: number } | undefined {
    if (this.size === 0) return undefined;
    const priority = Math.max(...this.levels.keys());
    if (priority < lowest) return undefined;
    const key = this.levels.get(priority)?.values().next().value as string;
    this.leave(key, priority);
    this.priorities.delete(key);
    return { key, priority };
  }

  sizes(): [priority: number, size: number][] {
    return [...this.levels].map(([priority, keys]) => [priority, keys.size]);
  }

  private leave(key: string, priority: number): void {
    const level = this.levels.get(priority);
    level?.delete(key);
    if (level?.size === 0) this.levels.delete(priority);
  }
}
