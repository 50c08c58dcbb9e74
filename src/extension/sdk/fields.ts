import { equal, getAt, getOwn, isObject, type Json, type JsonObject, type KeyPath, setOwn } from '../../json/index.js';
import { formatPath } from '../problems.js';
import { toJson } from './to-json.js';

/** Keys joined by dots, or a list of keys where one holds a dot. */
export type FieldPath = string | readonly string[];

/** JSON, where a field that is `undefined` is left out. */
export type FieldValue = null | boolean | number | string | readonly FieldValue[] | FieldObject;
type FieldObject = { readonly [key: string]: FieldValue | undefined };

interface Placement {
  at?: 'start' | 'end';
}

export function getField(target: object | undefined, path: FieldPath): Json | undefined {
  return getAt(target, keysOf(path));
}

/** Sets a field, creating the objects above it. `undefined` changes nothing, which suits optional variables. */
export function setField(target: JsonObject, path: FieldPath, value: FieldValue | undefined): void {
  if (value === undefined) return;
  put(target, keysOf(path), toJson(value));
}

/** Adds an item to the end of a list, creating the list, unless an equal item is in it. */
export function append(target: JsonObject, path: FieldPath, item: FieldValue): void {
  concat(target, path, [item]);
}

/** Adds items to a list, or parts to a separated text, unless they already stand there together and in order. */
export function concat(target: JsonObject, path: FieldPath, items: readonly FieldValue[], options?: Placement): void;
export function concat(
  target: JsonObject,
  path: FieldPath,
  text: string,
  options: Placement & { separator: string },
): void;
export function concat(
  target: JsonObject,
  path: FieldPath,
  addition: readonly FieldValue[] | string,
  { at = 'end', separator = '' }: Placement & { separator?: string } = {},
): void {
  // Many CRDs refuse an empty list.
  if (addition.length === 0) return;
  const keys = keysOf(path);
  if (typeof addition !== 'string') {
    put(target, keys, withRun(listAt(target, keys), toJson(addition), at));
    return;
  }
  const text = getAt(target, keys) ?? '';
  if (typeof text !== 'string') throw new Error(`${formatPath(keys)} is not a string`);
  const parts = text === '' ? [] : text.split(separator);
  put(target, keys, withRun(parts, addition.split(separator), at).join(separator));
}

/** Replaces the list's item that has the same `key` as `item`, where it stands, or else adds `item` to the end. */
export function upsert<Item extends FieldObject>(
  target: JsonObject,
  path: FieldPath,
  key: keyof Item & string,
  item: Item,
): void {
  const keys = keysOf(path);
  if (item[key] === undefined) throw new Error(`the new item of ${formatPath(keys)} has no ${key}`);
  const list = listAt(target, keys);
  const index = list.findIndex((each) => isObject(each) && equal(getOwn(each, key), item[key]));
  put(target, keys, list.toSpliced(index < 0 ? list.length : index, 1, toJson(item)));
}

function keysOf(path: FieldPath): KeyPath {
  if (path.length === 0) throw new Error('the path of a field is empty');
  return typeof path === 'string' ? path.split('.') : path;
}

function put(target: JsonObject, keys: KeyPath, value: FieldValue): void {
  let parent = target;
  for (let depth = 1; depth < keys.length; depth++) {
    const key = keys[depth - 1] as string;
    const child = getOwn(parent, key) ?? {};
    if (!isObject(child)) throw new Error(`${formatPath(keys.slice(0, depth))} is not an object`);
    setOwn(parent, key, child);
    parent = child;
  }
  setOwn(parent, keys.at(-1) as string, value as Json);
}

function listAt(target: JsonObject, keys: KeyPath): FieldValue[] {
  const list = getAt(target, keys) ?? [];
  if (!Array.isArray(list)) throw new Error(`${formatPath(keys)} is not a list`);
  return list;
}

function withRun<T>(list: readonly T[], run: readonly T[], at: Placement['at']): readonly T[] {
  const present = list.some((_, start) => run.every((item, offset) => equal(list[start + offset], item)));
  if (present) return list;
  return at === 'start' ? [...run, ...list] : [...list, ...run];
}
