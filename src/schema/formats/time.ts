export const SECOND = 1_000_000_000n;
export const MINUTE = 60n * SECOND;
export const HOUR = 60n * MINUTE;

/** Nanoseconds in a unit, Go's spelling of it, and the looser spellings that the `duration` format also takes. */
const UNITS: readonly (readonly [bigint, RegExp | undefined, RegExp])[] = [
  [1n, /^ns$/, /^(ns$|nano)/],
  [1000n, /^[uµμ]s$/, /^([uµ]s$|micro)/],
  [1_000_000n, /^ms$/, /^(ms$|milli)/],
  [SECOND, /^s$/, /^(s$|sec)/],
  [MINUTE, /^m$/, /^(m$|min)/],
  [HOUR, /^h$/, /^(hr?$|hour)/],
  [24n * HOUR, undefined, /^(d$|day)/],
  [168n * HOUR, undefined, /^(wk?$|week)/],
];

/** Reads a duration such as `1h30m`, in nanoseconds. */
export function parseDuration(text: string): bigint | undefined {
  const unsigned = text.replace(/^[-+]/, '');
  if (unsigned === '0') return 0n;
  let total = 0n;
  let length = 0;
  for (const [term, whole = '', fraction = '', unit = ''] of unsigned.matchAll(/(\d*)(?:\.(\d*))?([^\d.]+)/gy)) {
    const size = UNITS.find(([, strict]) => strict?.test(unit))?.[0];
    if (size === undefined || whole + fraction === '' || Number(whole) > 2 ** 63) return undefined;
    const digits = fraction.slice(0, 18);
    total += BigInt(whole) * size + (BigInt(digits) * size) / 10n ** BigInt(digits.length);
    length += term.length;
  }
  if (text.startsWith('-')) total = -total;
  return length > 0 && length === unsigned.length && BigInt.asIntN(64, total) === total ? total : undefined;
}

/** Reads the `duration` format, which also picks terms such as `3 days` out of any text. */
export function parseLooseDuration(text: string): bigint | undefined {
  let total = parseDuration(text);
  if (total !== undefined) return total;
  for (const [, count = '', unit = ''] of text.matchAll(/(?<!\d)(\d+)[ \t\n\f\r]*([A-Za-zµ]+)/g)) {
    if (Number(count) >= 2 ** 63) return undefined;
    const size = UNITS.find(([, , loose]) => loose.test(unit.toLowerCase()))?.[0];
    if (size !== undefined) total = BigInt.asIntN(64, (total ?? 0n) + BigInt(count) * size);
  }
  return total;
}

/** Reads `YYYY-MM-DD`, in nanoseconds since 1970. */
export function parseDate(text: string): bigint | undefined {
  if (!/^\d{4}-\d\d-\d\d$/.test(text)) return undefined;
  const date = new Date(`${text}T00:00:00Z`);
  return date.getUTCDate() === Number(text.slice(8)) ? BigInt(date.getTime()) * 1_000_000n : undefined;
}

/** Reads an RFC 3339 time: nanoseconds since 1970, and the offset of its zone. */
export function parseTimestamp(text: string): { nanos: bigint; offset: bigint } | undefined {
  const match = /^(.{10})T(\d\d?):([0-5]\d):([0-5]\d)(?:[.,](\d+))?(?:Z|([-+])(\d\d):(\d\d))$/.exec(text);
  const [, day = '', hour = '', minute = '', second = '', fraction = '', sign, hours = '', minutes = ''] = match ?? [];
  const midnight = parseDate(day);
  if (midnight === undefined || Number(hour) > 23 || Number(hours) > 24 || Number(minutes) > 60) return undefined;
  const offset = (BigInt(hours) * HOUR + BigInt(minutes) * MINUTE) * (sign === '-' ? -1n : 1n);
  const clock = BigInt(hour) * HOUR + BigInt(minute) * MINUTE + BigInt(second) * SECOND;
  return { nanos: midnight + clock + BigInt(fraction.slice(0, 9).padEnd(9, '0')) - offset, offset };
}

/** The `date-time` format is looser than RFC 3339: any case, any offset, and anything after a second `T`. */
export function isDateTime(text: string): boolean {
  const [day = '', clock = ''] = text.toLowerCase().split('t');
  return parseDate(day) !== undefined && /^([01]\d|2[0-3])(:[0-5]\d){2}([^\n]\d+)?(z|[-+]\d\d:\d\d)$/u.test(clock);
}
