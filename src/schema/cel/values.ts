import { fail } from './errors.js';

/** An `int` is a bigint and a `double` a number. */
export type Value = null | boolean | bigint | number | string | Uint8Array | List | Tagged;
export type Tagged = Uint | Duration | Timestamp | Optional | TypeValue | MapValue | Opaque;

export type List = readonly Value[] & {
  /** Set where order means nothing: the key fields of a list of type `map`, or none for a `set`. */
  keyFields?: readonly string[];
  /** It comes from the value under validation, and was not built by the rule. */
  isData?: true;
};

export interface Uint {
  kind: 'uint';
  value: bigint;
}

export interface Duration {
  kind: 'duration';
  /** Nanoseconds. */
  value: bigint;
}

export interface Timestamp {
  kind: 'timestamp';
  /** Nanoseconds since 1970. */
  value: bigint;
  /** Of the zone that it was written in, in nanoseconds. */
  offset: bigint;
}

export interface Optional {
  kind: 'optional';
  value: Value | undefined;
}

export interface TypeValue {
  kind: 'type';
  value: string;
}

/** A map, or an object of the data. */
export interface MapValue {
  kind: 'map';
  size: number;
  isData?: true;
  keys(): readonly Value[];
  get(key: Value): Value | undefined;
  /** For an object: the canonical text of the fields that rules cannot reach, which still count for equality. */
  hidden?(): string;
}

/** A value of one of Kubernetes' libraries. */
export interface Opaque<Data = unknown> {
  kind: 'IP' | 'CIDR' | 'URL' | 'Quantity' | 'Semver' | 'Format';
  /** The same for equal values. */
  value: string;
  data: Data;
}

const PRIMITIVE_KINDS: Readonly<Record<string, string>> = {
  boolean: 'bool',
  bigint: 'int',
  number: 'double',
  string: 'string',
};

export function isList(value: Value): value is List {
  return Array.isArray(value);
}

export function kindOf(value: Value): string {
  if (typeof value !== 'object') return PRIMITIVE_KINDS[typeof value] as string;
  if (value === null) return 'null';
  if (isList(value)) return 'list';
  return value instanceof Uint8Array ? 'bytes' : value.kind;
}

export function is<Kind extends Tagged['kind']>(kind: Kind, value: Value): value is Extract<Tagged, { kind: Kind }> {
  return kindOf(value) === kind;
}

export function optional(value: Value | undefined): Optional {
  return { kind: 'optional', value };
}

export function int(value: bigint): bigint {
  return BigInt.asIntN(64, value) === value ? value : fail('an int is out of range');
}

export function uint(value: bigint): Uint {
  return BigInt.asUintN(64, value) === value ? { kind: 'uint', value } : fail('a uint is out of range');
}

export function duration(value: bigint): Duration {
  return BigInt.asIntN(64, value) === value ? { kind: 'duration', value } : fail('a duration is out of range');
}

const YEAR_1 = -62_135_596_800_000_000_000n;
const YEAR_10000 = 253_402_300_800_000_000_000n;

export function timestamp(value: bigint, offset = 0n): Timestamp {
  return value >= YEAR_1 && value < YEAR_10000
    ? { kind: 'timestamp', value, offset }
    : fail('a timestamp is out of range');
}

/** The magnitude of an int, uint or double. */
export function numeric(value: Value): bigint | number | undefined {
  if (typeof value === 'bigint' || typeof value === 'number') return value;
  return is('uint', value) ? value.value : undefined;
}

/** The length of a string, bytes, list or map; 1 for anything else. */
export function extentOf(value: Value): number {
  if (typeof value === 'string' || value instanceof Uint8Array || isList(value)) return value.length;
  if (is('optional', value) && value.value !== undefined) return extentOf(value.value);
  return is('map', value) ? value.size : 1;
}

function keyText(key: Value): string {
  const number = numeric(key);
  if (number !== undefined) return `#${Number.isInteger(number) ? BigInt(number) : number}`;
  if (typeof key === 'string' || typeof key === 'boolean') return `${typeof key}:${key}`;
  return is('duration', key) || is('timestamp', key)
    ? `${key.kind}:${key.value}`
    : fail(`a ${kindOf(key)} cannot be a key`);
}

/** Of entries with equal keys, the last counts. */
export function mapOf(entries: readonly (readonly [Value, Value])[]): MapValue {
  const byKey = new Map(entries.map((entry) => [keyText(entry[0]), entry]));
  return {
    kind: 'map',
    size: byKey.size,
    keys: () => [...byKey.values()].map(([key]) => key),
    get: (key) => byKey.get(keyText(key))?.[1],
  };
}
