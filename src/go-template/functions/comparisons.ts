import { fault } from '../error.js';
import { type FunctionTable, fixed, variadic } from '../runtime/signature.js';
import { Dict, deepEqual, integerOf, isNil, kindName, List, Struct, typeName, type Value } from '../runtime/values.js';

function incomparable(left: Value, right: Value): never {
  const types = [typeName(left), typeName(right)];
  const mixesNumbers = types.includes('float64') && types.some((type) => type.startsWith('int'));
  const hint = mixesNumbers ? '; numbers in data are float64, so write 1.0 for 1 or convert with "int"' : '';
  return fault(`cannot compare ${types.join(' with ')}${hint}`);
}

function isNilLike(value: Value): boolean {
  return isNil(value) || ((value instanceof List || value instanceof Dict) && value.isNil);
}

function equals(left: Value, right: Value): boolean {
  if (typeof left === typeof right && typeof left !== 'object') return left === right;
  if (isNil(left) || isNil(right)) return isNilLike(left) === isNilLike(right);
  const [first, second] = [integerOf(left), integerOf(right)];
  if (first !== undefined && second !== undefined) return first === second;
  if (kindName(left) !== kindName(right)) incomparable(left, right);
  if (isNilLike(left) || isNilLike(right)) return isNilLike(left) === isNilLike(right);
  if (left instanceof List || left instanceof Dict) incomparable(left, right);
  return left instanceof Struct && kindName(left) === 'ptr' ? left === right : deepEqual(left, right);
}

function isLess(left: Value, right: Value): boolean {
  const [first, second] = [integerOf(left) ?? left, integerOf(right) ?? right];
  if (typeof first !== typeof second || !['string', 'number', 'bigint'].includes(typeof first))
    incomparable(left, right);
  return (first as number) < (second as number);
}

export const COMPARISONS: FunctionTable = {
  eq: variadic(['any'], 'any', (left, others) =>
    others.length > 0 ? others.some((right) => equals(left, right)) : fault('expected at least 2 arguments, got 1'),
  ),
  ne: fixed(['any', 'any'], (left, right) => !equals(left, right)),
  lt: fixed(['any', 'any'], isLess),
  le: fixed(['any', 'any'], (left, right) => isLess(left, right) || equals(left, right)),
  gt: fixed(['any', 'any'], (left, right) => !isLess(left, right) && !equals(left, right)),
  ge: fixed(['any', 'any'], (left, right) => !isLess(left, right)),
};
