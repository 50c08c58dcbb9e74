import { fail } from './errors.js';
import type { Meter } from './meter.js';
import { extentOf, is, isList, kindOf, type List, type MapValue, numeric, type Opaque, type Value } from './values.js';

/** The work of visiting one value, in the units in which one character is 1. */
export const VISIT = 4;
/** The same for a list or a map, or for anything else that takes an allocation. */
export const SLOW_VISIT = 32;

export function equals(a: Value, b: Value, meter: Meter): boolean {
  meter.work(VISIT);
  if (typeof a === 'string') {
    if (typeof b === 'string' && a.length === b.length) meter.work(a.length >> 4);
    return a === b;
  }
  const [left, right] = [numeric(a), numeric(b)];
  if (left !== undefined && right !== undefined) return compareNumbers(left, right) === 0;
  if (typeof a !== 'object' || a === null || kindOf(a) !== kindOf(b)) return a === b;
  meter.work(SLOW_VISIT);
  if (isList(a)) return listsEqual(a, b as List, meter);
  if (a instanceof Uint8Array) return compare(a, b, meter) === 0;
  if (is('map', a)) return mapsEqual(a, b as MapValue, meter);
  if (is('optional', a) && is('optional', b) && a.value !== undefined && b.value !== undefined) {
    return equals(a.value, b.value, meter);
  }
  return a.value === (b as Opaque).value;
}

export function includes(list: List, item: Value, meter: Meter): boolean {
  return list.some((each) => equals(each, item, meter));
}

function listsEqual(a: List, b: List, meter: Meter): boolean {
  if (a.length !== b.length) return false;
  return b.every(
    (item, at) => equals(a[at] ?? null, item, meter) || (a.keyFields !== undefined && includes(a, item, meter)),
  );
}

function mapsEqual(a: MapValue, b: MapValue, meter: Meter): boolean {
  if (a.size !== b.size) return false;
  meter.work(a.size);
  const keys = a.keys();
  const agree = (key: Value): boolean => {
    const other = b.get(key);
    return other !== undefined && equals(a.get(key) ?? null, other, meter);
  };
  return keys.length === b.keys().length && keys.every(agree) && (a.hidden?.() ?? '{}') === (b.hidden?.() ?? '{}');
}

/** An integer meets a double as a double. NaN if either is. */
function compareNumbers(a: bigint | number, b: bigint | number): number {
  const [left, right] = typeof a === typeof b ? [a, b] : [Number(a), Number(b)];
  if (left === right) return 0;
  return left < right ? -1 : left > right ? 1 : Number.NaN;
}

/** By code point, which differs from JavaScript's order only where surrogates are involved. */
export function compareStrings(a: string, b: string): number {
  if (/[\ud800-\udfff]/.test(a + b)) return Buffer.compare(Buffer.from(a), Buffer.from(b));
  return a === b ? 0 : a < b ? -1 : 1;
}

/** Negative, zero or positive. */
export function compare(a: Value, b: Value, meter: Meter): number {
  const [left, right] = [numeric(a), numeric(b)];
  if (left !== undefined && right !== undefined) {
    const order = compareNumbers(left, right);
    return Number.isNaN(order) ? fail('NaN has no order') : order;
  }
  meter.work(VISIT + ((extentOf(a) + extentOf(b)) >> 2));
  if (typeof a === 'string' && typeof b === 'string') return compareStrings(a, b);
  if (typeof a === 'boolean' && typeof b === 'boolean') return Number(a) - Number(b);
  if (a instanceof Uint8Array && b instanceof Uint8Array) return Buffer.compare(a, b);
  if ((is('duration', a) && is('duration', b)) || (is('timestamp', a) && is('timestamp', b))) {
    return compareNumbers(a.value, b.value);
  }
  return fail(`${kindOf(a)} and ${kindOf(b)} have no order`);
}
