import { fault } from '../error.js';
import type { Bytes } from '../go/utf8.js';
import { type Budget, BYTES_PER_STEP, checkBytes, checkItems, checkNesting } from '../limits.js';
import { ANY_DICT, ANY_LIST, Dict, Integer, List, Struct, typeName, type Value } from './values.js';

/** What each kind of parameter arrives as. */
interface Arguments {
  string: Bytes;
  bool: boolean;
  float64: number;
  /** Rounded beyond 2^53, which is harmless in a count or an offset. */
  int: number;
  'exact int': bigint;
  uint32: number;
  'time.Duration': bigint;
  /** Any value, of which the function looks at a fixed part. */
  any: Value;
  /** Any value, which the function walks in full; its size is charged beforehand. */
  tree: Value;
  dict: Dict;
  list: List;
  '*semver.Version': Struct;
  'time.Time': Struct;
  'sprig.certificate': Struct;
}

export type Parameter = keyof Arguments;
export type Argument = Arguments[Parameter];
type ArgumentsOf<P extends readonly Parameter[]> = { -readonly [At in keyof P]: Arguments[P[At]] };

export interface GoFunction {
  readonly parameters: readonly Parameter[];
  readonly rest?: Parameter;
  run(args: Argument[], budget: Budget): Value;
}

export type FunctionTable = Readonly<Record<string, GoFunction>>;

/** A function with fixed parameters. Work that the sizes of arguments and result do not reflect goes on `budget`. */
export function fixed<const P extends readonly Parameter[]>(
  parameters: P,
  body: (...args: [...ArgumentsOf<P>, budget: Budget]) => Value,
): GoFunction {
  return { parameters, run: (args, budget) => body(...(args as ArgumentsOf<P>), budget) };
}

export function variadic<const P extends readonly Parameter[], R extends Parameter>(
  parameters: P,
  rest: R,
  body: (...args: [...ArgumentsOf<P>, rest: Arguments[R][], budget: Budget]) => Value,
): GoFunction {
  const count = parameters.length;
  return {
    parameters,
    rest,
    run: (args, budget) =>
      body(...(args.slice(0, count) as ArgumentsOf<P>), args.slice(count) as Arguments[R][], budget),
  };
}

/** Charges for a whole value. This also stops cycles, and values that share parts until they are astronomical. */
export function weigh(value: Value, budget: Budget, depth = 0): void {
  checkNesting(depth);
  budget.spend(typeof value === 'string' ? 1 + value.length / BYTES_PER_STEP : 1);
  if (value instanceof List) {
    for (const item of value.items) weigh(item, budget, depth + 1);
  } else if (value instanceof Dict) {
    for (const [key, member] of value.members) {
      budget.spend(1 + key.length / BYTES_PER_STEP);
      weigh(member, budget, depth + 1);
    }
  } else if (value instanceof Struct) {
    budget.spend(value.text().length / BYTES_PER_STEP);
  }
}

const GO_TYPES: Partial<Record<Parameter, string>> = { 'exact int': 'int', dict: ANY_DICT, list: ANY_LIST };

export function goType(parameter: Parameter): string {
  return GO_TYPES[parameter] ?? parameter;
}

/** Checks a computed argument. Go converts nothing here: a float64 from the data is no int. */
export function accept(value: Value, parameter: Parameter, budget: Budget): Argument {
  if (parameter === 'tree') weigh(value, budget);
  else if (typeof value === 'string') budget.spend(value.length / BYTES_PER_STEP);
  if (parameter === 'any' || parameter === 'tree') return value;
  if (typeName(value) === goType(parameter)) {
    if (parameter === 'int') return Number(value);
    return value instanceof Integer ? value.value : value;
  }
  if (value === undefined && parameter === 'dict') return Dict.nil();
  if (value === undefined && parameter === 'list') return List.nil();
  const hint = typeof value === 'number' && goType(parameter) === 'int' ? '; convert it with "int"' : '';
  return fault(`expected ${goType(parameter)}, got ${value === undefined ? 'no value' : typeName(value)}${hint}`);
}

export function invoke(target: GoFunction, args: Argument[], budget: Budget): Value {
  const result = target.run(args, budget);
  budget.spend(1 + args.length);
  if (typeof result === 'string') {
    checkBytes(result.length);
    budget.spend(result.length / BYTES_PER_STEP);
  }
  return result;
}

/** Escaping costs far more per special byte than copying does. */
export function chargeEscapes(escaped: Bytes, budget: Budget): Bytes {
  budget.spend(2 * (escaped.length - escaped.replace(/[^ -~]+|[\\%&]/g, '').length));
  return escaped;
}

/** A new list, charged for. */
export function makeList(items: Value[], budget: Budget, type?: string): List {
  checkItems(items.length);
  budget.spend(items.length / 4);
  return new List(items, type);
}
