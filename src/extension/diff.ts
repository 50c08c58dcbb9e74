import { equal, getOwn, isObject, type Json, type JsonObject } from '../json/index.js';

type Path = readonly (string | number)[];

/** One JSON Patch operation. A list index counts the changes before it as done. */
export interface Change {
  op: 'add' | 'remove' | 'replace';
  path: Path;
  value?: Json;
  previous?: Json;
}

/**
 * The changes that turn `before` into `after`. Unlike a diff by position, it leaves alone the list items that an
 * insertion only moves, so that no patch repeats a value, such as a 64-bit integer, that JavaScript reads inexactly.
 */
export function diff(before: Json, after: Json, path: Path = []): Change[] {
  if (equal(before, after)) return [];
  if (Array.isArray(before) && Array.isArray(after)) return diffLists(before, after, path);
  if (isObject(before) && isObject(after)) return diffObjects(before, after, path);
  return [{ op: 'replace', path, value: after, previous: before }];
}

function diffObjects(before: JsonObject, after: JsonObject, path: Path): Change[] {
  return [...new Set([...Object.keys(before), ...Object.keys(after)])].flatMap((key): Change[] => {
    const [previous, value] = [getOwn(before, key), getOwn(after, key)];
    if (previous === undefined) return [{ op: 'add', path: [...path, key], value }];
    if (value === undefined) return [{ op: 'remove', path: [...path, key], previous }];
    return diff(previous, value, [...path, key]);
  });
}

function diffLists(before: Json[], after: Json[], path: Path): Change[] {
  const changes: Change[][] = [];
  let [from, to] = [0, 0];
  while (from < before.length || to < after.length) {
    const [previous, value] = [before[from], after[to]];
    const surplus = after.length - to - (before.length - from);
    if (previous === undefined || comesLater(previous, after, to, surplus)) {
      changes.push([{ op: 'add', path: [...path, to++], value }]);
    } else if (value === undefined || comesLater(value, before, from, -surplus)) {
      changes.push([{ op: 'remove', path: [...path, to], previous }]);
      from++;
    } else {
      changes.push(diff(previous, value, [...path, to++]));
      from++;
    }
  }
  return changes.flat();
}

/** Whether `item` is not at `start` but within the `reach` places after it. */
function comesLater(item: Json, list: Json[], start: number, reach: number): boolean {
  for (let offset = 0; offset <= reach; offset++) {
    if (equal(list[start + offset], item)) return offset > 0;
  }
  return false;
}
