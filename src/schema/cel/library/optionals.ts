import { fail } from '../errors.js';
import type { Meter } from '../meter.js';
import { define, metered, type Overload } from '../overload.js';
import { extentOf, is, isList, type List, numeric, type Optional, optional, timestamp, type Value } from '../values.js';

/** Go's zero time. */
const YEAR_1 = timestamp(-62_135_596_800_000_000_000n).value;

function isZero(value: Value): boolean {
  // Kubernetes never takes an empty list or map of the data for a zero value.
  if (is('optional', value) || ((isList(value) || is('map', value)) && value.isData)) return false;
  if (is('duration', value)) return value.value === 0n;
  if (is('timestamp', value)) return value.value === YEAR_1;
  return value === null || value === false || Number(numeric(value)) === 0 || extentOf(value) === 0;
}

function unwrapAll(meter: Meter, list: List): Value {
  meter.work(list.length);
  const contents = list.map((item) => (is('optional', item) ? item.value : fail('an item is not an optional')));
  return contents.filter((content) => content !== undefined);
}

export function optionals(): Overload[] {
  return [
    define('optional.of(V): optional<V>', optional),
    define('optional.ofNonZeroValue(V): optional<V>', (value: Value) => optional(isZero(value) ? undefined : value)),
    define('optional.none(): optional<V>', () => optional(undefined)),
    define('optional<V>.hasValue(): bool', ({ value }: Optional) => value !== undefined),
    define('optional<V>.value(): V', ({ value }: Optional) =>
      value === undefined ? fail('an optional is empty') : value,
    ),
    define('optional<V>.or(optional<V>): optional<V>', (a: Optional, b: Optional) => (a.value === undefined ? b : a)),
    define('optional<V>.orValue(V): V', ({ value }: Optional, other: Value) => (value === undefined ? other : value)),
    define('list<V>.first(): optional<V>', (list: List) => optional(list[0])),
    define('list<V>.last(): optional<V>', (list: List) => optional(list.at(-1))),
    metered('optional.unwrap(list<optional<V>>): list<V>', unwrapAll),
    metered('list<optional<V>>.unwrapOpt(): list<V>', unwrapAll),
  ];
}
