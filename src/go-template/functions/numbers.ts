import { fault } from '../error.js';
import { shortestDecimal } from '../go/floats.js';
import { show } from '../go/format.js';
import { fitsInt64, parseClampedInteger, parseFloat64, parseInteger, truncateToInt64 } from '../go/numbers.js';
import { type Budget, checkItems } from '../limits.js';
import { type FunctionTable, fixed, type GoFunction, variadic } from '../runtime/signature.js';
import { int64, integerOf, List, type Value } from '../runtime/values.js';

function int64OrZero(value: bigint | undefined): bigint {
  return value !== undefined && fitsInt64(value) ? value : 0n;
}

/** sprig's lenient conversion: what makes no sense is 0. */
export function toInteger(value: Value): bigint {
  if (typeof value === 'number') return truncateToInt64(value);
  if (typeof value === 'string') return int64OrZero(parseInteger(value.replace(/^([-+]?\d*)\.\d*$/, '$1')));
  return value === true ? 1n : BigInt.asIntN(64, integerOf(value) ?? 0n);
}

function toFloat(value: Value): number {
  if (typeof value === 'number') return value;
  return typeof value === 'string' ? (parseFloat64(value) ?? 0) : Number(integerOf(value) ?? value === true);
}

function nonZero(divisor: bigint): bigint {
  return divisor || fault('division by zero');
}

function foldIntegers(combine: (left: bigint, right: bigint) => bigint): GoFunction {
  return variadic(['any'], 'any', (first, others) =>
    int64(others.map(toInteger).reduce((left, right) => BigInt.asIntN(64, combine(left, right)), toInteger(first))),
  );
}

function extreme(beats: (candidate: bigint, best: bigint) => boolean): GoFunction {
  return foldIntegers((best, candidate) => (beats(candidate, best) ? candidate : best));
}

function pairOfIntegers(combine: (left: bigint, right: bigint) => bigint): GoFunction {
  return fixed(['any', 'any'], (left, right) => int64(combine(toInteger(left), toInteger(right))));
}

/** `units` × 10^`exponent`. The float functions work in decimal, so that 0.1 + 0.2 is 0.3. */
type Scaled = readonly [units: bigint, exponent: number];
type Operation = (left: Scaled, right: Scaled) => Scaled;
const QUOTIENT_PLACES = 16;

function toScaled(value: Value): Scaled {
  const float = toFloat(value);
  if (!Number.isFinite(float)) fault('infinity and NaN are not allowed');
  const { digits, point } = shortestDecimal(float);
  return [float < 0 ? -BigInt(digits) : BigInt(digits), point - digits.length];
}

function shift(units: bigint, places: number): bigint {
  return places > 0 ? units * 10n ** BigInt(places) : units;
}

const add: Operation = ([left, leftExponent], [right, rightExponent]) => [
  shift(left, leftExponent - rightExponent) + shift(right, rightExponent - leftExponent),
  Math.min(leftExponent, rightExponent),
];

/** Rounds half away from zero. */
const divide: Operation = ([left, leftExponent], [right, rightExponent]) => {
  const places = leftExponent - rightExponent + QUOTIENT_PLACES;
  const doubled = (2n * shift(left, places)) / shift(nonZero(right), -places);
  return [(doubled + (doubled < 0n ? -1n : 1n)) / 2n, -QUOTIENT_PLACES];
};

function calculate(operands: readonly Value[], operation: Operation, budget: Budget): number {
  // The digits of a product grow with each factor.
  budget.spend(operands.length ** 2 * 4);
  const [units, exponent] = operands.map(toScaled).reduce(operation);
  return Number(`${units}e${exponent}`);
}

function foldDecimals(operation: Operation): GoFunction {
  return variadic(['any'], 'any', (first, others, budget) => calculate([first, ...others], operation, budget));
}

function foldFloats(pick: (left: number, right: number) => number, winner: number): GoFunction {
  return variadic(['any'], 'any', (first, others) => {
    const floats = [first, ...others].map(toFloat);
    return floats.includes(winner) ? winner : floats.reduce((left, right) => pick(left, right));
  });
}

function progression(start: bigint, stop: bigint, step: bigint, budget: Budget): bigint[] {
  if (step === 0n || stop === start || stop < start !== step < 0n) return [];
  const length = Number((stop - start + step - (step < 0n ? -1n : 1n)) / step);
  checkItems(length);
  budget.spend(length / 2);
  return Array.from({ length }, (_, at) => start + BigInt(at) * step);
}

function sequence(bounds: readonly bigint[], budget: Budget): string {
  const end = bounds.at(-1);
  if (end === undefined || bounds.length > 3) return '';
  const start = bounds.length > 1 ? (bounds[0] as bigint) : 1n;
  const direction = end < start ? -1n : 1n;
  const step = bounds.length === 3 ? (bounds[1] as bigint) : direction;
  return progression(start, BigInt.asIntN(64, end + direction), step, budget).join(' ');
}

const max = extreme((candidate, best) => candidate > best);

export const NUMBER_FUNCTIONS: FunctionTable = {
  int: fixed(['any'], toInteger),
  int64: fixed(['any'], (value) => int64(toInteger(value))),
  float64: fixed(['any'], toFloat),
  atoi: fixed(['string'], parseClampedInteger),
  toDecimal: fixed(['tree'], (value) => {
    const [, sign, digits] = /^([-+]?)([0-7]+)$/.exec(show(value)) ?? [];
    return int64(digits ? int64OrZero(parseInteger(`${sign}0o${digits}`)) : 0n);
  }),
  add: variadic([], 'any', (values) => int64(values.reduce<bigint>((sum, value) => sum + toInteger(value), 0n))),
  add1: fixed(['any'], (value) => int64(toInteger(value) + 1n)),
  sub: pairOfIntegers((left, right) => left - right),
  div: pairOfIntegers((left, right) => left / nonZero(right)),
  mod: pairOfIntegers((left, right) => left % nonZero(right)),
  mul: foldIntegers((left, right) => left * right),
  max,
  biggest: max,
  min: extreme((candidate, best) => candidate < best),
  addf: variadic([], 'any', (values, budget) => calculate([0, ...values], add, budget)),
  add1f: fixed(['any'], (value, budget) => calculate([value, 1], add, budget)),
  subf: foldDecimals((left, [units, exponent]) => add(left, [-units, exponent])),
  mulf: foldDecimals((left, right) => [left[0] * right[0], left[1] + right[1]]),
  divf: foldDecimals(divide),
  maxf: foldFloats(Math.max, Number.POSITIVE_INFINITY),
  minf: foldFloats(Math.min, Number.NEGATIVE_INFINITY),
  ceil: fixed(['any'], (value) => Math.ceil(toFloat(value))),
  floor: fixed(['any'], (value) => Math.floor(toFloat(value))),
  round: variadic(['any', 'int'], 'float64', (value, places, [threshold = 0.5]) => {
    const scale = powerOfTen(places);
    const scaled = scale * toFloat(value);
    return (scaled % 1 >= threshold ? Math.ceil(scaled) : Math.floor(scaled)) / scale;
  }),
  until: fixed(
    ['exact int'],
    (count, budget) => new List(progression(0n, count, count < 0n ? -1n : 1n, budget), '[]int'),
  ),
  untilStep: fixed(['exact int', 'exact int', 'exact int'], (...args) => new List(progression(...args), '[]int')),
  seq: variadic([], 'exact int', sequence),
};

/** By repeated squaring, which rounds as Go's `math.Pow` does; `**` can differ in the last bit. */
function powerOfTen(exponent: number): number {
  let power = 1;
  for (let bits = Math.abs(exponent), square = 10; bits > 0; bits = Math.floor(bits / 2), square *= square) {
    if (bits % 2 === 1) power *= square;
  }
  return exponent < 0 ? 1 / power : power;
}
