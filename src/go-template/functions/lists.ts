import { fault } from '../error.js';
import { show } from '../go/format.js';
import type { Bytes } from '../go/utf8.js';
import { type Budget, checkBytes, checkItems } from '../limits.js';
import { type FunctionTable, fixed, type GoFunction, makeList, variadic, weigh } from '../runtime/signature.js';
import { ANY_LIST, deepEqual, isNil, isTruthy, List, STRING_LIST, typeName, type Value } from '../runtime/values.js';
import { toInteger } from './numbers.js';

function itemsOf(value: Value): Value[] {
  return value instanceof List ? value.items : fault(`expected a list, got ${typeName(value)}`);
}

function stringsOf(value: Value): Bytes[] {
  return (value instanceof List ? value.items : [value]).filter((item) => !isNil(item)).map(show);
}

/** Slices as Go does: up to the capacity, which may be more than the length. */
export function sliceList(list: List, start: number, end: number, budget: Budget): List {
  const reachable = end > list.items.length ? list.items.concat(list.spare()) : list.items;
  if (start < 0 || start > end || end > reachable.length) fault('the range is out of bounds');
  if (reachable !== list.items) budget.spend(reachable.length / 4);
  const slice = makeList(reachable.slice(start, end), budget, list.type);
  slice.spare = () => list.items.concat(list.spare()).slice(end);
  return slice;
}

function contains(items: readonly Value[], wanted: Value, budget: Budget): boolean {
  if (typeof wanted !== 'object') {
    budget.spend((items.length * (1 + (typeof wanted === 'string' ? wanted.length / 64 : 0))) / 32);
    return items.indexOf(wanted ?? null) !== -1;
  }
  return items.some((item) => {
    weigh(wanted, budget);
    return deepEqual(wanted, item);
  });
}

/** Most list functions give nil for an empty list. */
function ofNonEmpty(pick: (items: Value[], budget: Budget) => Value): GoFunction {
  return fixed(['any'], (list, budget) => (itemsOf(list).length > 0 ? pick(itemsOf(list), budget) : List.nil()));
}

function chunk(size: number, list: Value, budget: Budget): List {
  const items = itemsOf(list);
  const count = Math.floor((items.length - 1) / size) + 1;
  if (size === 0 || (size < 0 && count !== 0)) fault('the size must be positive');
  const chunks = Array.from({ length: count }, (_, at) => makeList(items.slice(at * size, (at + 1) * size), budget));
  budget.spend(count);
  return makeList(chunks, budget, `[]${ANY_LIST}`);
}

const append = fixed(['any', 'any'], (list, item, budget) => {
  const longer = makeList([...itemsOf(list), item ?? null], budget);
  longer.spare = () => new Array(Math.max(0, longer.items.length - 2)).fill(null);
  return longer;
});

const list = variadic([], 'any', (items) => new List(items.map((item) => item ?? null)));

/** Each of these also exists with the prefix `must`. */
export const FALLIBLE_LIST_FUNCTIONS: FunctionTable = {
  append,
  push: append,
  prepend: fixed(['any', 'any'], (tail, item, budget) => makeList([item ?? null, ...itemsOf(tail)], budget)),
  first: fixed(['any'], (value) => itemsOf(value)[0] ?? null),
  last: fixed(['any'], (value) => itemsOf(value).at(-1) ?? null),
  rest: ofNonEmpty((items, budget) => makeList(items.slice(1), budget)),
  initial: ofNonEmpty((items, budget) => makeList(items.slice(0, -1), budget)),
  reverse: fixed(['any'], (value, budget) => makeList(itemsOf(value).toReversed(), budget)),
  chunk: fixed(['int', 'any'], chunk),
  compact: fixed(['any'], (value, budget) => {
    budget.spend(itemsOf(value).length);
    return List.grown(itemsOf(value).filter(isTruthy));
  }),
  uniq: fixed(['tree'], (value, budget) => {
    const kept: Value[] = [];
    for (const item of itemsOf(value)) if (!contains(kept, item, budget)) kept.push(item);
    return List.grown(kept);
  }),
  without: variadic(['tree'], 'tree', (value, unwanted, budget) => {
    const others = unwanted.map((item) => item ?? null);
    return List.grown(itemsOf(value).filter((item) => !contains(others, item, budget)));
  }),
  has: fixed(['any', 'any'], (wanted, value, budget) => !isNil(value) && contains(itemsOf(value), wanted, budget)),
  slice: variadic(['any'], 'any', (value, indexes, budget) => {
    const { length } = itemsOf(value);
    const [start = 0, end = length] = indexes.map((index) => Number(toInteger(index)));
    return length === 0 ? null : sliceList(value as List, start, end, budget);
  }),
};

export const LIST_FUNCTIONS: FunctionTable = {
  list,
  tuple: list,
  concat: variadic([], 'any', (lists, budget) => {
    const length = lists.reduce<number>((sum, value) => sum + itemsOf(value).length, 0);
    checkItems(length);
    budget.spend(length / 4);
    return length === 0 ? List.nil() : List.grown(([] as Value[]).concat(...lists.map(itemsOf)));
  }),
  toStrings: fixed(['tree'], (value) =>
    value instanceof List && value.type === STRING_LIST ? value : new List(stringsOf(value), STRING_LIST),
  ),
  sortAlpha: fixed(['tree'], (value) => {
    if (!(value instanceof List)) return new List([show(value)], STRING_LIST);
    // A list of strings is sorted in place, as in Go.
    const strings = value.type === STRING_LIST ? value : new List(stringsOf(value), STRING_LIST);
    strings.items.sort();
    return strings;
  }),
  join: fixed(['string', 'tree'], (separator, value) => {
    const strings = stringsOf(value);
    checkBytes(separator.length * (strings.length - 1));
    return strings.join(separator);
  }),
};
