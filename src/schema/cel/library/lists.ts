import { compare, equals, includes, SLOW_VISIT } from '../compare.js';
import { fail } from '../errors.js';
import type { Meter } from '../meter.js';
import { type Cost, define, exactly, metered, type Overload, scan, UNBOUNDED } from '../overload.js';
import { type Duration, duration, int, isList, kindOf, type List, type Uint, uint, type Value } from '../values.js';
import { listCost, sortCost } from '../weights.js';
import { ORDERED_KINDS } from './operators.js';

function assertUniform(list: List): void {
  if (list.some((item) => kindOf(item) !== kindOf(list[0] ?? null))) fail('the items of a list differ in type');
}

export function sortByKeys(items: List, keys: List, meter: Meter): List {
  assertUniform(keys);
  const order = [...keys.keys()].sort((a, b) => compare(keys[a] ?? null, keys[b] ?? null, meter));
  return order.map((at) => items[at] ?? null);
}

function extreme(direction: 1 | -1): (meter: Meter, list: List) => Value {
  return (meter, list) => {
    if (list.length === 0) return fail(`an empty list has no ${direction === 1 ? 'maximum' : 'minimum'}`);
    return list.reduce((best, item) => (compare(item, best, meter) * direction > 0 ? item : best));
  };
}

function sum<Item extends Value>(zero: Item, add: (a: Item, b: Item) => Item): (list: readonly Item[]) => Item {
  return (list) => {
    assertUniform(list);
    return list.reduce(add, zero);
  };
}

function flatten(meter: Meter, list: List, depth = 1n): List {
  if (depth < 0n) return fail('the depth of flatten() is negative');
  meter.work(list.length * SLOW_VISIT);
  return list.flatMap((item) => (isList(item) && depth > 0n ? flatten(meter, item, depth - 1n) : [item]));
}

function slice(list: List, start: bigint, end: bigint): List {
  return start < 0n || start > end || end > list.length
    ? fail('a slice is outside the list')
    : list.slice(Number(start), Number(end));
}

function distinct(meter: Meter, list: List): List {
  const seen: Value[] = [];
  for (const item of list) if (!includes(seen, item, meter)) seen.push(item);
  return seen;
}

const containsAll = (meter: Meter, list: List, wanted: List): boolean =>
  wanted.every((item) => includes(list, item, meter));

const traversal: Cost = (list) => {
  if (list.kind !== 'list') return scan(list.max);
  const item = list.item();
  return list.max * (1 + (['string', 'bytes'].includes(item.kind) ? scan(item.max) : 0));
};
const builds = (length: number): ReturnType<Cost> => [listCost(length), exactly(length)];
const natural = (known: number | undefined, otherwise: number): number => Math.max(0, known ?? otherwise);
const slicing: Cost = (list, start, end) => {
  const length = natural(end.integer, list.max) - natural(start.integer, 0);
  return builds(length < 0 ? UNBOUNDED : length);
};
const pairwise =
  (kind: string): Cost =>
  ({ min, max }) => [sortCost(max, kind), { min: min * min, max: max * max }];
const crosswise =
  (times: number): Cost =>
  (a, b) =>
    1 + a.max * b.max * times;

export function lists(): Overload[] {
  return [
    ...ORDERED_KINDS.flatMap((kind) => [
      metered(
        `list<${kind}>.isSorted(): bool`,
        (meter, list: List) => list.every((item, at) => at === 0 || compare(list[at - 1] ?? null, item, meter) <= 0),
        traversal,
      ),
      metered(`list<${kind}>.min(): ${kind}`, extreme(-1), traversal),
      metered(`list<${kind}>.max(): ${kind}`, extreme(1), traversal),
      metered(
        `list<${kind}>.sort(): list<${kind}>`,
        (meter, list: List) => sortByKeys(list, list, meter),
        pairwise(kind),
      ),
    ]),
    define(
      'list<int>.sum(): int',
      sum<bigint>(0n, (a, b) => int(a + b)),
      traversal,
    ),
    define(
      'list<uint>.sum(): uint',
      sum<Uint>(uint(0n), (a, b) => uint(a.value + b.value)),
      traversal,
    ),
    define(
      'list<double>.sum(): double',
      sum<number>(0, (a, b) => a + b),
      traversal,
    ),
    define(
      'list<duration>.sum(): duration',
      sum<Duration>(duration(0n), (a, b) => duration(a.value + b.value)),
      traversal,
    ),
    metered(
      'list<A>.indexOf(A): int',
      (meter, list: List, item: Value) => BigInt(list.findIndex((each) => equals(each, item, meter))),
      traversal,
    ),
    metered(
      'list<A>.lastIndexOf(A): int',
      (meter, list: List, item: Value) => BigInt(list.findLastIndex((each) => equals(each, item, meter))),
      traversal,
    ),
    define('list<A>.slice(int, int): list<A>', slice, slicing),
    define(
      'list<A>.reverse(): list<A>',
      (list: List) => list.toReversed(),
      (list) => [listCost(list.max), list],
    ),
    metered('list<A>.distinct(): list<A>', distinct, pairwise('any')),
    metered('list<list<A>>.flatten(): list<A>', flatten, (list) => [listCost(list.max), list]),
    metered('list<dyn>.flatten(int): list<dyn>', flatten, (list, depth) => [
      listCost(list.max * natural(depth.integer, UNBOUNDED)),
      list,
    ]),
    define(
      'lists.range(int): list<int>',
      (length: bigint) => Array.from({ length: Number(length) }, (_, at) => BigInt(at)),
      (length) => builds(natural(length.integer, UNBOUNDED)),
    ),
    metered('sets.contains(list<A>, list<A>): bool', containsAll, crosswise(1)),
    metered(
      'sets.equivalent(list<A>, list<A>): bool',
      (meter, a: List, b: List) => containsAll(meter, a, b) && containsAll(meter, b, a),
      crosswise(2),
    ),
    metered(
      'sets.intersects(list<A>, list<A>): bool',
      (meter, a: List, b: List) => a.some((item) => includes(b, item, meter)),
      crosswise(1),
    ),
  ];
}
