import { clone, equal, getOwn, isObject, type Json, type JsonObject, setOwn } from './value.js';

/** Applies an RFC 7386 merge patch. Neither argument is changed; untouched parts are shared with `target`. */
export function applyMergePatch(target: Json | undefined, patch: Json): Json {
  if (!isObject(patch)) return clone(patch);
  const result: JsonObject = isObject(target) ? { ...target } : {};
  for (const [key, value] of Object.entries(patch)) {
    if (value === null) delete result[key];
    else setOwn(result, key, applyMergePatch(getOwn(result, key), value));
  }
  return result;
}

/** The merge patch that turns `before` into `after`; `{}` when they are equal. */
export function createMergePatch(before: object, after: object): JsonObject {
  const [from, to] = [before as JsonObject, after as JsonObject];
  const patch: JsonObject = {};
  for (const key of Object.keys(from)) {
    if (from[key] !== undefined && getOwn(to, key) === undefined) setOwn(patch, key, null);
  }
  for (const [key, value] of Object.entries(to)) {
    const previous = getOwn(from, key);
    if (value === undefined || equal(previous, value)) continue;
    setOwn(patch, key, isObject(previous) && isObject(value) ? createMergePatch(previous, value) : value);
  }
  return patch;
}
