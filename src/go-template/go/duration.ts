import { fitsInt64 } from './numbers.js';
import { type Bytes, toBytes } from './utf8.js';

/** Durations count nanoseconds. */
export const SECOND = 1_000_000_000n;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;

const MICROSECONDS = toBytes('µs');
const UNITS: ReadonlyMap<Bytes, bigint> = new Map([
  ['ns', 1n],
  ['us', 1000n],
  [MICROSECONDS, 1000n],
  [toBytes('\u03bcs'), 1000n],
  ['ms', 1_000_000n],
  ['s', SECOND],
  ['m', MINUTE],
  ['h', HOUR],
]);

/** Reads text such as `-1h30.5m`. */
export function parseDuration(text: Bytes): bigint | undefined {
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '0') return 0n;
  let total = 0n;
  let read = 0;
  for (const [term, whole = '', fraction = '', name = ''] of unsigned.matchAll(/0*(\d{0,20})(?:\.(\d*))?([^\d.]+)/gy)) {
    const unit = UNITS.get(name);
    if (unit === undefined || !/\d/.test(term)) return undefined;
    const kept = fraction.slice(0, 18);
    total += BigInt(whole) * unit + BigInt(Math.trunc(Number(kept) * (Number(unit) / Number(`1e${kept.length}`))));
    read += term.length;
    if (unsigned.length - read > 1024) return undefined;
  }
  const signed = text[0] === '-' ? -total : total;
  return read > 0 && read === unsigned.length && fitsInt64(signed) ? signed : undefined;
}

function inUnits(amount: bigint, unit: bigint): string {
  const fraction = String(unit + (amount % unit))
    .slice(1)
    .replace(/0+$/, '');
  return `${amount / unit}${fraction && '.'}${fraction}`;
}

export function formatDuration(duration: bigint): Bytes {
  if (duration < 0n) return `-${formatDuration(-duration)}`;
  if (duration === 0n) return '0s';
  if (duration < 1000n) return `${duration}ns`;
  if (duration < 1_000_000n) return inUnits(duration, 1000n) + MICROSECONDS;
  if (duration < SECOND) return `${inUnits(duration, 1_000_000n)}ms`;
  const hours = duration >= HOUR ? `${duration / HOUR}h` : '';
  const minutes = duration >= MINUTE ? `${(duration % HOUR) / MINUTE}m` : '';
  return `${hours}${minutes}${inUnits(duration % MINUTE, SECOND)}s`;
}
