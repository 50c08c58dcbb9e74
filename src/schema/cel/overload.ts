import type { Meter } from './meter.js';
import { type Type, typeOf } from './types.js';
import type { Value } from './values.js';

/** Stands for a size that nothing bounds. It is finite, so that nothing times it is still nothing. */
export const UNBOUNDED = 2 ** 64;

export interface Size {
  min: number;
  max: number;
}

/** What is known of an argument: its bounds before evaluation, its real size during it. */
export interface Extent extends Size {
  kind: string;
  /** The value of an int, where it is known. */
  integer?: number;
  /** For a list: the kind and size of an item. */
  item(): { kind: string; max: number };
}

/** The cost of a call in Kubernetes' units, and the size of its result where that is known. */
export type Cost = (first: Extent, second: Extent, third: Extent) => number | readonly [number, Size];

export interface Overload {
  name: string;
  isMethod: boolean;
  params: Type[];
  result: Type;
  /** 1 if absent. */
  cost?: Cost;
  run(meter: Meter, args: readonly Value[]): Value;
}

/** The cost of reading through a string. */
export function scan(length: number, times = 1): number {
  return Math.ceil(length * (times * 0.1));
}

export const scansFirst: Cost = (text) => scan(text.max);

export function exactly(size: number): Size {
  return { min: size, max: size };
}

/**
 * Declares a function by a signature such as `list<A>.slice(int, int): list<A>` or `sets.contains(…): bool`, where a
 * single capital stands for any type. The checker and the dispatcher make sure that `run` gets the types declared.
 */
export function metered(signature: string, run: (meter: Meter, ...args: never[]) => Value, cost?: Cost): Overload {
  const [, callee = '', params = '', result = ''] = /^(.+)\((.*)\): (.+)$/.exec(signature) ?? [];
  const [, receiver, method] = /^(?!(?:ip|sets|lists|strings|format|optional)\.)(.+)\.(\w+)$/.exec(callee) ?? [];
  return {
    name: method ?? callee,
    isMethod: method !== undefined,
    params: parseTypes(`${receiver ?? ''} ${params}`),
    result: parseTypes(result)[0] as Type,
    cost,
    run: (meter, args) => run(meter, ...(args as never[])),
  };
}

/** Declares a function whose work is in proportion to the sizes of its arguments. */
export function define(signature: string, run: (...args: never[]) => Value, cost?: Cost): Overload {
  return metered(signature, (_, ...args) => run(...args), cost);
}

function parseTypes(text: string): Type[] {
  const tokens = text.match(/\w+|[<>]/g) ?? [];
  const list = (): Type[] => {
    const types: Type[] = [];
    for (let name = tokens.shift(); name !== undefined && name !== '>'; name = tokens.shift()) {
      types.push(tokens[0] === '<' && tokens.shift() ? typeOf(name, ...list()) : typeOf(name));
    }
    return types;
  };
  return list();
}

/** The overload's result and parameters, with a fresh variable for each capital. */
export function instantiate({ result, params }: Overload): [Type, ...Type[]] {
  const variables = new Map<string, Type>();
  const fresh = (type: Type): Type => {
    if (type.kind.length > 1) return type.params.length === 0 ? type : typeOf(type.kind, ...type.params.map(fresh));
    if (!variables.has(type.kind)) variables.set(type.kind, typeOf('variable'));
    return variables.get(type.kind) as Type;
  };
  return [fresh(result), ...params.map(fresh)];
}
