import { getOwn, isObject, type Json, type JsonObject, setOwn } from './value.js';

/** Object keys, from the root down. */
export type KeyPath = readonly string[];

export function getAt(root: unknown, path: KeyPath): Json | undefined {
  let value = root as Json | undefined;
  for (const key of path) {
    if (!isObject(value)) return undefined;
    value = getOwn(value, key);
  }
  return value;
}

/** Sets a field, creating the objects above it. */
export function setAt(root: object, path: KeyPath, value: unknown): void {
  let parent = root as JsonObject;
  for (const key of path.slice(0, -1)) {
    if (!isObject(getOwn(parent, key))) setOwn(parent, key, {});
    parent = parent[key] as JsonObject;
  }
  setOwn(parent, path.at(-1) as string, value as Json);
}

export function removeAt(root: object, path: KeyPath): void {
  const parent = getAt(root, path.slice(0, -1));
  if (isObject(parent)) delete parent[path.at(-1) as string];
}

/** Splits an RFC 6901 pointer into its unescaped tokens. */
export function parsePointer(pointer: string): string[] {
  const tokens = pointer.split('/').slice(1);
  return pointer.includes('~') ? tokens.map((token) => token.replaceAll('~1', '/').replaceAll('~0', '~')) : tokens;
}

export function formatPointer(tokens: readonly (string | number)[]): string {
  return tokens.map((token) => `/${String(token).replaceAll('~', '~0').replaceAll('/', '~1')}`).join('');
}
