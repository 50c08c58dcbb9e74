const INT64_LIMIT = 2n ** 63n;
const PREFIXED_INTEGER = /^([-+]?)(0x(?:_?[\da-f])+|0o(?:_?[0-7])+|0b(?:_?[01])+|0(?:_?[0-7])*|[1-9](?:_?\d)*)$/i;
const DIGITS = String.raw`\d(?:_?\d)*`;
const HEX = String.raw`[\da-f](?:_?[\da-f])*`;
const DECIMAL_FLOAT = new RegExp(`^[-+]?(?:${DIGITS}(?:\\.(?:${DIGITS})?)?|\\.${DIGITS})(?:e[-+]?${DIGITS})?$`, 'i');
const HEX_FLOAT = new RegExp(`^[-+]?0x(?:_?(${HEX}))?(?:\\.(${HEX})?)?p([-+]?${DIGITS})$`, 'i');
/** Longer digit strings are out of range, or so padded that nobody means them. */
const MAX_LENGTH = 4096;

export function fitsInt64(value: bigint): boolean {
  return value >= -INT64_LIMIT && value < INT64_LIMIT;
}

/** An integer of any size in Go's syntax: base prefixes, a leading 0 for octal, underscores. */
export function parseInteger(text: string): bigint | undefined {
  const [, sign, digits] = (text.length <= MAX_LENGTH && PREFIXED_INTEGER.exec(text)) || [];
  if (digits === undefined) return undefined;
  const magnitude = BigInt(digits.replaceAll('_', '').replace(/^0(?=\d)/, '0o'));
  return sign === '-' ? -magnitude : magnitude;
}

/** Base 10 only. Out of range gives the nearest int64, and bad syntax 0, as when Go's error is ignored. */
export function parseClampedInteger(text: string): bigint {
  const [, sign, digits = '', rest] = /^([-+]?)0*(\d{0,21})(.?)/s.exec(text) ?? [];
  const magnitude = BigInt(digits);
  if (rest && magnitude < 2n ** 64n) return 0n;
  if (sign === '-') return magnitude > INT64_LIMIT ? -INT64_LIMIT : -magnitude;
  return magnitude < INT64_LIMIT ? magnitude : INT64_LIMIT - 1n;
}

/** Undefined for bad syntax and for overflow. */
export function parseFloat64(text: string): number | undefined {
  const sign = text[0] === '-' ? -1 : 1;
  if (/^[-+]?inf(?:inity)?$/i.test(text)) return sign * Number.POSITIVE_INFINITY;
  if (/^nan$/i.test(text)) return Number.NaN;
  if (text.length > MAX_LENGTH) return undefined;
  let value = DECIMAL_FLOAT.test(text) ? Number(text.replaceAll('_', '')) : Number.NaN;
  const [, whole = '', fraction = '', power] = HEX_FLOAT.exec(text)?.map((part) => part?.replaceAll('_', '')) ?? [];
  if (power !== undefined && whole + fraction) {
    const exponent = Number(power) - 4 * fraction.length;
    const half = Math.trunc(exponent / 2);
    value = sign * Number(BigInt(`0x${whole}${fraction}`)) * 2 ** half * 2 ** (exponent - half);
  }
  return Number.isFinite(value) ? value : undefined;
}

/** Go's conversion on amd64: what does not fit becomes the lowest int64. */
export function truncateToInt64(value: number): bigint {
  return Math.abs(value) < 2 ** 63 ? BigInt(Math.trunc(value)) : -INT64_LIMIT;
}
