import type { Macro } from './ast.js';

/** Kubernetes' cost of building a list or a map, apart from its entries. */
export const COLLECTION_COST = { list: 10, map: 30 } as const;

/** What Kubernetes charges for the bookkeeping of a macro: once, and for each element. */
export const LOOP_COSTS: Readonly<Record<Macro, { once: number; each: number }>> = {
  all: { once: 1, each: 3 },
  exists: { once: 1, each: 4 },
  existsOne: { once: 2, each: 2 },
  map: { once: 11, each: 12 },
  transformMap: { once: 31, each: 3 },
  transformMapEntry: { once: 31, each: 2 },
  sortBy: { once: 23, each: 12 },
  optMap: { once: 13, each: 0 },
  optFlatMap: { once: 12, each: 0 },
};

/** The cost of a call that builds a list in `units` of work. */
export function listCost(units: number): number {
  return Math.ceil(units) + 1 + COLLECTION_COST.list;
}

/** Kubernetes charges a sort as if it compared every pair. */
export function sortCost(length: number, keyKind: string): number {
  return listCost(length * length * (['string', 'bytes', 'dyn'].includes(keyKind) ? 2.1 : 2));
}
