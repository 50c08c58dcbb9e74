import { equal, getOwn, isObject, type Json, type JsonObject } from '../json/index.js';

type Trail = (string | number)[];

/** One JSON Patch operation. A list index counts the changes before it as done. */
export interface Change {
  op: 'add' | 'remove' | 'replace';
  path: Readonly<Trail>;
  value?: Json;
  previous?: Json;
}

/**
 * The changes that turn `before` into `after`. Unlike a diff by position, it leaves alone the list items that an
 * insertion only moves, so that no patch repeats a value, such as a 64-bit integer, that JavaScript reads inexactly.
 */
export function diff(before: Json, after: Json): Change[] {
  const changes: Change[] = [];
  compare(before, after, [], changes);
  return changes;
}

/** `trail` is the path to here. It is copied only for a change, since most values have none. */
function compare(previous: Json | undefined, value: Json | undefined, trail: Trail, changes: Change[]): void {
  if (previous === value) return;
  if (Array.isArray(previous) && Array.isArray(value)) compareLists(previous, value, trail, changes);
  else if (isObject(previous) && isObject(value)) compareObjects(previous, value, trail, changes);
  else {
    const op = previous === undefined ? 'add' : value === undefined ? 'remove' : 'replace';
    changes.push({ op, path: trail.slice(), value, previous });
  }
}

function compareObjects(before: JsonObject, after: JsonObject, trail: Trail, changes: Change[]): void {
  const depth = trail.push('') - 1;
  for (const key of Object.keys(before)) {
    trail[depth] = key;
    compare(before[key], getOwn(after, key), trail, changes);
  }
  for (const key of Object.keys(after)) {
    trail[depth] = key;
    if (!Object.hasOwn(before, key)) compare(undefined, after[key], trail, changes);
  }
  trail.pop();
}

function compareLists(before: Json[], after: Json[], trail: Trail, changes: Change[]): void {
  let [from, to] = [0, 0];
  while (from < before.length || to < after.length) {
    const surplus = after.length - to - (before.length - from);
    trail.push(to);
    if (from === before.length || comesLater(before[from], after, to, surplus)) {
      compare(undefined, after[to++], trail, changes);
    } else if (to === after.length || comesLater(after[to], before, from, -surplus)) {
      compare(before[from++], undefined, trail, changes);
    } else {
      compare(before[from++], after[to++], trail, changes);
    }
    trail.pop();
  }
}

/** Whether `item` is not at `start` but within the `reach` places after it. */
function comesLater(item: Json | undefined, list: Json[], start: number, reach: number): boolean {
  for (let offset = 0; reach > 0 && offset <= reach; offset++) {
    if (equal(list[start + offset], item)) return offset > 0;
  }
  return false;
}
