import type { Call } from './ast.js';
import { fail } from './errors.js';
import type { Meter } from './meter.js';
import type { Extent } from './overload.js';
import type { Type } from './types.js';
import { extentOf, isList, kindOf, type Value } from './values.js';

/** Calls the overload that fits the arguments, and pays for it first. */
export function dispatch({ name, overloads, args: nodes }: Call, args: Value[], meter: Meter): Value {
  const overload = overloads.find(({ params }) => params.every((param, at) => accepts(param, args[at] ?? null)));
  if (overload === undefined) return fail(`${name} does not apply to ${args.map(kindOf).join(' and ')}`);
  // Kubernetes turns a search of a literal list into a lookup, which is free.
  if (name !== 'in' || nodes[1]?.constant === undefined) {
    const cost =
      overload.cost?.(...(args.map((arg) => new RealExtent(arg)) as [RealExtent, RealExtent, RealExtent])) ?? 1;
    meter.cost(typeof cost === 'number' ? cost : cost[0]);
  }
  if (!/^[=!]=$/.test(name)) {
    for (const arg of args) if (typeof arg === 'string' || arg instanceof Uint8Array) meter.work(arg.length / 4);
  }
  return overload.run(meter, args);
}

/** Of a list, only the first item is looked at: functions that go through the others check them. */
function accepts({ kind, params }: Type, value: Value): boolean {
  if (kind.length === 1 || kind === 'dyn') return true;
  if (kind !== kindOf(value)) return false;
  return !isList(value) || value.length === 0 || accepts(params[0] as Type, value[0] ?? null);
}

class RealExtent implements Extent {
  readonly kind: string;
  readonly min: number;
  readonly max: number;
  readonly integer: number | undefined;
  readonly #value: Value;

  constructor(value: Value) {
    this.#value = value;
    this.kind = kindOf(value);
    this.max = extentOf(value);
    this.min = this.max;
    this.integer = typeof value === 'bigint' ? Number(value) : undefined;
  }

  item(): { kind: string; max: number } {
    const items = isList(this.#value) ? this.#value : [];
    const total = items.reduce<number>((sum, item) => sum + extentOf(item), 0);
    return { kind: kindOf(items[0] ?? null), max: total / Math.max(1, items.length) };
  }
}
