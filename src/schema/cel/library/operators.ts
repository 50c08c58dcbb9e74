import { countCharacters } from '../../scalars.js';
import { compare, equals, includes } from '../compare.js';
import { fail } from '../errors.js';
import type { Meter } from '../meter.js';
import { type Cost, define, type Extent, metered, type Overload, type Size, scan } from '../overload.js';
import {
  extentOf,
  int,
  is,
  isList,
  kindOf,
  type List,
  type MapValue,
  numeric,
  type Optional,
  optional,
  type Uint,
  uint,
  type Value,
} from '../values.js';

export const ORDERED_KINDS: readonly string[] = [
  'int',
  'uint',
  'double',
  'bool',
  'duration',
  'timestamp',
  'string',
  'bytes',
];
const NUMBER_KINDS = ['int', 'uint', 'double'];

const divisor = (value: bigint): bigint => (value === 0n ? fail('division by zero') : value);

const INTEGER_ARITHMETIC: Readonly<Record<string, (a: bigint, b: bigint) => bigint>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / divisor(b),
  // The quotient can overflow, and then so does the remainder.
  '%': (a, b) => (b === -1n ? int(-a) * 0n : a % divisor(b)),
};

const DOUBLE_ARITHMETIC: Readonly<Record<string, (a: number, b: number) => number>> = {
  '+': (a, b) => a + b,
  '-': (a, b) => a - b,
  '*': (a, b) => a * b,
  '/': (a, b) => a / b,
};

const ORDERS: Readonly<Record<string, (order: number) => boolean>> = {
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
};

const joined = (a: Extent, b: Extent): Size => ({ min: a.min + b.min, max: a.max + b.max });
const concatenation: Cost = (a, b) => [scan(a.max + b.max), joined(a, b)];
const comparison: Cost = (a, b) => scan(Math.min(a.max, b.max));
const equality: Cost = (a, b, none) => {
  if (a.kind === b.kind && a.kind === 'Format') return 7;
  return a.kind === b.kind && ['IP', 'CIDR', 'URL', 'Quantity', 'Semver'].includes(a.kind) ? 1 : comparison(a, b, none);
};

/** A list of type `set` or `map` takes in only what it lacks; in a `map`, an item replaces the one with its key. */
function concatenate(meter: Meter, a: List, b: List): List {
  meter.work(a.length + b.length);
  const { keyFields } = a;
  if (keyFields === undefined) return [...a, ...b];
  const keyOf = (item: Value): Value =>
    is('map', item) && keyFields.length > 0 ? keyFields.map((key) => item.get(key) ?? null) : item;
  const merged = [...a];
  for (const item of b) {
    const at = merged.findIndex((each) => equals(keyOf(each), keyOf(item), meter));
    merged[at < 0 ? merged.length : at] = item;
  }
  return Object.assign(merged, { keyFields });
}

function lookUp(container: Value | undefined, key: Value): Value | undefined {
  if (container === undefined) return undefined;
  if (is('map', container)) return container.get(key);
  const index = Number(numeric(key));
  if (isList(container) && Number.isInteger(index)) return container[index];
  return fail(`${kindOf(container)} cannot be indexed by ${kindOf(key)}`);
}

function index(container: Value, key: Value): Value {
  const found = lookUp(container, key);
  if (found !== undefined) return found;
  return fail(isList(container) ? 'an index is out of range' : 'a map lacks the key that is looked up');
}

function indexing(): Overload[] {
  return ['list<V>, int', 'map<K, V>, K'].flatMap((params) => {
    const ofOptional = params.replace(/^.*>/, 'optional<$&>');
    const throughOptional = ({ value }: Optional, key: Value): Value => optional(lookUp(value, key));
    return [
      define(`[](${params}): V`, index),
      define(`[?](${params}): optional<V>`, (container: Value, key: Value) => optional(lookUp(container, key))),
      define(`[](${ofOptional}): optional<V>`, throughOptional),
      define(`[?](${ofOptional}): optional<V>`, throughOptional),
    ];
  });
}

function ordering(): Overload[] {
  const mixed = NUMBER_KINDS.flatMap((a) => NUMBER_KINDS.filter((b) => b !== a).map((b) => `${a}, ${b}`));
  return Object.entries(ORDERS).flatMap(([symbol, holds]) =>
    [...ORDERED_KINDS.map((kind) => `${kind}, ${kind}`), ...mixed].map((params) =>
      metered(
        `${symbol}(${params}): bool`,
        (meter, a: Value, b: Value) => holds(compare(a, b, meter)),
        /string|bytes/.test(params) ? comparison : undefined,
      ),
    ),
  );
}

export function operators(): Overload[] {
  const size = (value: Value): bigint => BigInt(typeof value === 'string' ? countCharacters(value) : extentOf(value));
  return [
    define('?:(bool, A, A): A', (test: boolean, a: Value, b: Value) => (test ? a : b)),
    define('!(bool): bool', (value: boolean) => !value),
    define('-(int): int', (value: bigint) => int(-value)),
    define('-(double): double', (value: number) => -value),
    metered('==(A, A): bool', (meter, a: Value, b: Value) => equals(a, b, meter), equality),
    metered('!=(A, A): bool', (meter, a: Value, b: Value) => !equals(a, b, meter), comparison),
    ...ordering(),
    ...Object.entries(INTEGER_ARITHMETIC).flatMap(([symbol, apply]) => [
      define(`${symbol}(int, int): int`, (a: bigint, b: bigint) => int(apply(a, b))),
      define(`${symbol}(uint, uint): uint`, (a: Uint, b: Uint) => uint(apply(a.value, b.value))),
    ]),
    ...Object.entries(DOUBLE_ARITHMETIC).map(([symbol, apply]) => define(`${symbol}(double, double): double`, apply)),
    define('+(string, string): string', (a: string, b: string) => a + b, concatenation),
    define('+(bytes, bytes): bytes', (a: Uint8Array, b: Uint8Array) => Buffer.concat([a, b]), concatenation),
    metered('+(list<A>, list<A>): list<A>', concatenate, (a, b) => [1, joined(a, b)]),
    metered(
      'in(A, list<A>): bool',
      (meter, item: Value, list: List) => includes(list, item, meter),
      (_, list) => list.max,
    ),
    define('in(K, map<K, V>): bool', (key: Value, map: MapValue) => map.get(key) !== undefined),
    ...indexing(),
    ...['string', 'bytes', 'list<A>', 'map<K, V>'].flatMap((type) => [
      define(`size(${type}): int`, size),
      define(`${type}.size(): int`, size),
    ]),
  ];
}
