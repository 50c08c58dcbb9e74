import {
  equal,
  formatPointer,
  getOwn,
  isObject,
  type Json,
  type JsonObject,
  parsePointer,
  setOwn,
} from '../../json/index.js';
import { TopologyError } from '../error.js';

// RFC 6902 as Cluster API's Go library applies it: negative indexes count from the end, and `test` takes a missing
// field for null. Documents are never changed; a result shares all that the operation did not touch.

export interface Operation {
  op: string;
  path: string;
  from?: string;
  value?: Json;
}

type Container = JsonObject | Json[];

/** Changes a fresh copy of the container that holds the target. */
type Edit = (container: Container, key: string) => void;

const missing = (tokens: string[]): TopologyError => new TopologyError(`${formatPointer(tokens)} does not exist`);

function indexAmong(places: number, key: string): number | undefined {
  if (!/^[+-]?\d+$/.test(key)) return undefined;
  const index = Number(key) < 0 ? Number(key) + places : Number(key);
  return index >= 0 && index < places ? index : undefined;
}

function child(container: Json | undefined, key: string): Json | undefined {
  if (Array.isArray(container)) return container[indexAmong(container.length, key) ?? -1];
  return isObject(container) ? getOwn(container, key) : undefined;
}

function put(container: Container, key: string, value: Json): void {
  if (Array.isArray(container)) container[indexAmong(container.length, key) as number] = value;
  else setOwn(container, key, value);
}

function edit(value: Json | undefined, tokens: string[], change: Edit, depth = 0): Json {
  if (value === undefined) throw missing(tokens.slice(0, depth));
  if (typeof value !== 'object' || value === null) {
    throw new TopologyError(`${formatPointer(tokens.slice(0, depth))} is neither an object nor a list`);
  }
  const copy = Array.isArray(value) ? [...value] : { ...value };
  const key = tokens[depth] as string;
  if (depth === tokens.length - 1) change(copy, key);
  else put(copy, key, edit(child(value, key), tokens, change, depth + 1));
  return copy;
}

function read(document: Json, tokens: string[]): Json {
  const value = tokens.reduce<Json | undefined>(child, document);
  if (value === undefined) throw missing(tokens);
  return value;
}

function add(document: Json, tokens: string[], value: Json): Json {
  if (tokens.length === 0) return value;
  return edit(document, tokens, (container, key) => {
    if (!Array.isArray(container)) return setOwn(container, key, value);
    const index = key === '-' ? container.length : indexAmong(container.length + 1, key);
    if (index === undefined) throw new TopologyError(`${key} is no place in a list of ${container.length}`);
    container.splice(index, 0, value);
  });
}

function remove(document: Json, tokens: string[]): Json {
  if (tokens.length === 0) throw new TopologyError('the whole template cannot be removed');
  return edit(document, tokens, (container, key) => {
    if (child(container, key) === undefined) throw missing(tokens);
    if (Array.isArray(container)) container.splice(indexAmong(container.length, key) as number, 1);
    else delete container[key];
  });
}

function replace(document: Json, tokens: string[], value: Json): Json {
  if (tokens.length === 0) return value;
  return edit(document, tokens, (container, key) => {
    if (child(container, key) === undefined) throw missing(tokens);
    put(container, key, value);
  });
}

const MAX_POINTER_TOKENS = 200;

function tokensOf(field: string, pointer: unknown): string[] {
  if (typeof pointer !== 'string' || (pointer !== '' && !pointer.includes('/'))) {
    throw new TopologyError(`${field} is not a JSON pointer`);
  }
  const tokens = parsePointer(pointer);
  if (tokens.length > MAX_POINTER_TOKENS) throw new TopologyError(`${field} has over ${MAX_POINTER_TOKENS} parts`);
  return tokens;
}

export function applyOperation(document: Json, { op, path, from, value }: Operation): Json {
  const tokens = tokensOf('path', path);
  switch (op) {
    case 'add':
    case 'replace':
      if (value === undefined) throw new TopologyError('it has no value');
      return (op === 'add' ? add : replace)(document, tokens, value);
    case 'remove':
      return remove(document, tokens);
    case 'copy':
    case 'move': {
      const source = tokensOf('from', from);
      const moved = read(document, source);
      return add(op === 'move' ? remove(document, source) : document, tokens, moved);
    }
    case 'test': {
      const found = tokens.length > 0 ? child(read(document, tokens.slice(0, -1)), tokens.at(-1) as string) : document;
      if (!equal(found ?? null, value ?? null)) throw new TopologyError('the value there is another');
      return document;
    }
    default:
      throw new TopologyError('there is no such operation');
  }
}
