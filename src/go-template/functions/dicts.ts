import { fault } from '../error.js';
import { show } from '../go/format.js';
import { type Budget, checkNesting } from '../limits.js';
import { type FunctionTable, fixed, type GoFunction, makeList, variadic, weigh } from '../runtime/signature.js';
import {
  ANY_DICT,
  Dict,
  isNil,
  isTruthy,
  List,
  STRING_DICT,
  STRING_LIST,
  Struct,
  typeName,
  type Value,
} from '../runtime/values.js';

function charged(dict: Dict, budget: Budget): Dict {
  budget.spend(dict.members.size * 2);
  return dict;
}

function store(target: Dict, key: string, value: Value): void {
  if (target.type === STRING_DICT && typeof value !== 'string')
    fault(`cannot put ${typeName(value)} into ${target.type}`);
  target.set(key, value);
}

/** Maps merge key by key. Otherwise the target's value stays, unless it is empty or `overwrite` is set. */
function mergeInto(target: Dict, source: Dict, overwrite: boolean, budget: Budget, depth: number): void {
  checkNesting(depth);
  for (const [key, incoming] of [...charged(source, budget).members]) {
    const current = target.get(key);
    if (
      target.type === STRING_DICT &&
      source.type !== STRING_DICT &&
      (overwrite || (!isTruthy(current) && !isNil(incoming)))
    ) {
      fault(`cannot merge ${source.type} into ${target.type}`);
    }
    if (current instanceof Dict && incoming instanceof Dict && !current.isNil) {
      mergeInto(current, incoming, overwrite, budget, depth + 1);
      if (isTruthy(current)) continue;
    }
    if (overwrite || (incoming !== null && !isTruthy(current))) store(target, key, incoming);
  }
}

function merger(overwrite: boolean): GoFunction {
  return variadic(['dict'], 'dict', (first, sources, budget) => {
    const target = first.isNil && sources.some((source) => !source.isNil) ? new Dict() : first;
    for (const source of sources) mergeInto(target, source, overwrite, budget, 0);
    return target;
  });
}

function copy(value: Value): Value {
  if (value instanceof Struct) return value.copy();
  if (value instanceof List) return value.isNil ? value : new List(value.items.map(copy), value.type);
  if (!(value instanceof Dict) || value.isNil) return value;
  return new Dict(
    Array.from(value.members, ([key, member]) => [key, copy(member)]),
    value.type,
  );
}

function dig(args: readonly Value[]): Value {
  if (args.length < 3) fault('expected one or more keys, a default and a map');
  const keys = args.slice(0, -2).map((key) => (typeof key === 'string' ? key : fault(`a key is ${typeName(key)}`)));
  let value = args.at(-1);
  for (const key of keys) {
    if (!(value instanceof Dict) || value.type !== ANY_DICT) fault(`expected ${ANY_DICT}, got ${typeName(value)}`);
    value = value.get(key);
    if (value === undefined) return args.at(-2);
  }
  return value;
}

/** Each of these also exists with the prefix `must`. */
export const FALLIBLE_DICT_FUNCTIONS: FunctionTable = {
  merge: merger(false),
  mergeOverwrite: merger(true),
  deepCopy: fixed(['tree'], (value) => copy(value ?? fault('cannot copy <nil>'))),
};

export const DICT_FUNCTIONS: FunctionTable = {
  dict: variadic([], 'any', (args, budget) => {
    const dict = new Dict();
    for (let at = 0; at < args.length; at += 2) {
      weigh(args[at], budget);
      dict.set(show(args[at]), at + 1 < args.length ? args[at + 1] : '');
    }
    return dict;
  }),
  get: fixed(['dict', 'string'], (dict, key) => (dict.get(key) === undefined ? '' : dict.get(key))),
  hasKey: fixed(['dict', 'string'], (dict, key) => dict.get(key) !== undefined),
  set: fixed(['dict', 'string', 'any'], (dict, key, value) => {
    dict.set(key, value);
    return dict;
  }),
  unset: fixed(['dict', 'string'], (dict, key) => {
    dict.members.delete(key);
    return dict;
  }),
  pluck: variadic(['string'], 'dict', (key, dicts) =>
    List.grown(dicts.map((dict) => dict.get(key)).filter((value) => value !== undefined)),
  ),
  pick: variadic(
    ['dict'],
    'string',
    (dict, keys) => new Dict(keys.filter((key) => dict.get(key) !== undefined).map((key) => [key, dict.get(key)])),
  ),
  omit: variadic(['dict'], 'string', (dict, keys, budget) => {
    const kept = new Dict(charged(dict, budget).members);
    for (const key of keys) kept.members.delete(key);
    return kept;
  }),
  // Go's order is random. Sorted is one of the orders that it can give, and never replaces a machine.
  keys: variadic([], 'dict', (dicts, budget) =>
    makeList(
      dicts.flatMap((dict) => [...charged(dict, budget).members.keys()].sort()),
      budget,
      STRING_LIST,
    ),
  ),
  values: fixed(['dict'], (dict, budget) =>
    List.grown(
      charged(dict, budget)
        .sorted()
        .map(([, value]) => value),
    ),
  ),
  dig: variadic([], 'any', dig),
};
