import { fault } from '../error.js';
import { type Bytes, toBytes, toText } from '../go/utf8.js';
import type { GoFunction } from './signature.js';

/**
 * A Go value. `number` is float64 and `bigint` is int. `null` is a nil held by a map or list, whose fields are an
 * error; `undefined` is no value at all, whose fields are no value either.
 */
export type Value = undefined | null | boolean | number | bigint | Bytes | Integer | Complex | List | Dict | Struct;

/** An integer of another type than int. */
export class Integer {
  constructor(
    readonly type: string,
    readonly value: bigint,
  ) {}

  get kind(): string {
    return this.type;
  }

  /** The result of the type's String method, if it has one. */
  text(): Bytes | undefined {
    return undefined;
  }

  member(_name: string): Member {
    return undefined;
  }
}

export function int64(value: bigint): Integer {
  return new Integer('int64', BigInt.asIntN(64, value));
}

export class Complex {
  constructor(
    readonly real: number,
    readonly imaginary: number,
  ) {}
}

export const ANY_LIST = '[]interface {}';
export const STRING_LIST = '[]string';
export const ANY_DICT = 'map[string]interface {}';
export const STRING_DICT = 'map[string]string';

export class List {
  isNil = false;
  /** What lies between the length and the capacity, which `slice` can reach. */
  spare: () => Value[] = noSpare;

  constructor(
    readonly items: Value[],
    readonly type = ANY_LIST,
  ) {}

  static nil(type = ANY_LIST): List {
    return Object.assign(new List([], type), { isNil: true });
  }

  /** A list that Go builds by appending, so that its capacity is a power of two. */
  static grown(items: Value[]): List {
    const list = new List(items);
    list.spare = () => new Array(items.length && 2 ** Math.ceil(Math.log2(items.length)) - items.length).fill(null);
    return list;
  }
}

function noSpare(): Value[] {
  return [];
}

/** A map with string keys. One made from the caller's data converts members on first use and never writes to it. */
export class Dict {
  isNil = false;
  readonly #members: Map<Bytes, Value>;
  #source: Readonly<Record<string, unknown>> | undefined;

  constructor(
    members?: Iterable<readonly [Bytes, Value]>,
    readonly type = ANY_DICT,
  ) {
    this.#members = new Map(members);
  }

  static nil(): Dict {
    return Object.assign(new Dict(), { isNil: true });
  }

  static over(source: object): Dict {
    const dict = new Dict();
    dict.#source = source as Record<string, unknown>;
    return dict;
  }

  /** Undefined only when the key is missing. */
  get(key: Bytes): Value {
    const known = this.#members.get(key);
    if (known !== undefined || !this.#source) return known;
    const name = toText(key);
    if (name !== key && toBytes(name) !== key) return undefined;
    const member = Object.hasOwn(this.#source, name) ? this.#source[name] : undefined;
    if (member === undefined) return undefined;
    const value = fromData(member);
    this.#members.set(key, value);
    return value;
  }

  get members(): Map<Bytes, Value> {
    if (this.#source) {
      for (const name of Object.keys(this.#source)) this.get(toBytes(name));
      this.#source = undefined;
    }
    return this.#members;
  }

  set(key: Bytes, value: Value): void {
    if (this.isNil) fault('the map is missing');
    this.#members.set(key, value ?? null);
  }

  sorted(): [Bytes, Value][] {
    return [...this.members].sort(([left], [right]) => (left < right ? -1 : 1));
  }
}

/** A method, or the value of a field. */
export type Member = GoFunction | Bytes | undefined;

/** A version, time or certificate. */
export abstract class Struct {
  abstract readonly type: string;
  /** Its String method's result, or how `%v` prints it. */
  abstract text(): Bytes;
  /** What it becomes in JSON. */
  abstract marshal(): Value;
  abstract member(name: string): Member;

  /** What `deepCopy` gives, which in Go loses private fields. */
  copy(): Struct {
    return this;
  }

  /** Equal for two structs of one type exactly when Go finds them deeply equal. */
  identity(): string {
    return this.text();
  }
}

export function fromData(data: unknown): Value {
  if (typeof data === 'string') return toBytes(data);
  if (typeof data === 'number' || typeof data === 'boolean' || typeof data === 'bigint') return data;
  if (typeof data !== 'object' || data === null) return null;
  return Array.isArray(data) ? List.grown(data.map(fromData)) : Dict.over(data);
}

export function toData(value: Value): unknown {
  if (typeof value === 'string') return toText(value);
  if (value instanceof List) return value.items.map(toData);
  if (value instanceof Dict)
    return Object.fromEntries(value.sorted().map(([key, item]) => [toText(key), toData(item)]));
  if (value instanceof Struct) return toData(value.marshal());
  const integer = integerOf(value);
  return integer === undefined ? (value ?? null) : Number(integer);
}

export function isNil(value: Value): value is null | undefined {
  return value === null || value === undefined;
}

export function integerOf(value: Value): bigint | undefined {
  if (typeof value === 'bigint') return value;
  return value instanceof Integer ? value.value : undefined;
}

export function typeName(value: Value): string {
  if (isNil(value)) return '<nil>';
  if (typeof value === 'object') return value instanceof Complex ? 'complex128' : value.type;
  if (typeof value === 'string') return 'string';
  if (typeof value === 'number') return 'float64';
  return typeof value === 'bigint' ? 'int' : 'bool';
}

export function kindName(value: Value): string {
  if (isNil(value)) return 'invalid';
  if (value instanceof List) return 'slice';
  if (value instanceof Dict) return 'map';
  if (value instanceof Struct) return value.type[0] === '*' ? 'ptr' : 'struct';
  return value instanceof Integer ? value.kind : typeName(value);
}

export function isTruthy(value: Value): boolean {
  if (typeof value === 'number') return value !== 0;
  if (typeof value !== 'object' || value === null) return Boolean(value);
  if (value instanceof List) return value.items.length > 0;
  if (value instanceof Dict) return value.members.size > 0;
  if (value instanceof Complex) return value.real !== 0 || value.imaginary !== 0;
  return integerOf(value) !== 0n;
}

export function deepEqual(left: Value, right: Value): boolean {
  if ((left ?? null) === (right ?? null)) return true;
  if (typeof left !== 'object' || typeName(left) !== typeName(right)) return false;
  if (left instanceof List && right instanceof List) {
    if (left.isNil !== right.isNil || left.items.length !== right.items.length) return false;
    return left.items.every((item, at) => deepEqual(item, right.items[at]));
  }
  if (left instanceof Dict && right instanceof Dict) {
    if (left.isNil !== right.isNil || left.members.size !== right.members.size) return false;
    return [...left.members].every(([key, item]) => right.members.has(key) && deepEqual(item, right.get(key)));
  }
  if (left instanceof Struct && right instanceof Struct) return left.identity() === right.identity();
  if (left instanceof Complex && right instanceof Complex) {
    return left.real === right.real && left.imaginary === right.imaginary;
  }
  return integerOf(left) === integerOf(right);
}
