/** The value 0.`digits` × 10^`point`. Digits have no trailing zeros; zero has none at all. */
export interface Decimal {
  readonly digits: string;
  readonly point: number;
}

const ZERO: Decimal = { digits: '', point: 0 };

function trimmed(digits: string, point: number): Decimal {
  let end = digits.length;
  while (digits[end - 1] === '0') end--;
  return end === 0 ? ZERO : { digits: digits.slice(0, end), point };
}

/** The fewest digits that read back as the same magnitude. */
export function shortestDecimal(value: number): Decimal {
  const [mantissa = '', exponent] = Math.abs(value).toExponential().split('e');
  return trimmed(mantissa.replace('.', ''), Number(exponent) + 1);
}

function binaryParts(value: number): { mantissa: bigint; exponent: number } {
  const bits = new BigUint64Array(Float64Array.of(value).buffer)[0] as bigint;
  const biased = Number((bits >> 52n) & 0x7ffn);
  return { mantissa: BigInt.asUintN(52, bits) | (biased ? 1n << 52n : 0n), exponent: Math.max(biased, 1) - 1075 };
}

function exactDecimal(value: number): Decimal {
  const { mantissa, exponent } = binaryParts(value);
  const digits = String(exponent >= 0 ? mantissa << BigInt(exponent) : mantissa * 5n ** BigInt(-exponent));
  return trimmed(digits, digits.length + Math.min(exponent, 0));
}

/** Ties go to the even digit, where JavaScript's own methods round them up. */
function round(decimal: Decimal, count: number): Decimal {
  if (count >= decimal.digits.length) return decimal;
  if (count < 0) return ZERO;
  const kept = BigInt(decimal.digits.slice(0, count));
  const dropped = decimal.digits.slice(count);
  const digits = String(dropped > '5' || (dropped === '5' && kept % 2n === 1n) ? kept + 1n : kept);
  return trimmed(digits, decimal.point + digits.length - count);
}

function exponentText(exponent: number, width: number): string {
  return (exponent < 0 ? '-' : '+') + String(Math.abs(exponent)).padStart(width, '0');
}

function scientific({ digits, point }: Decimal, places: number): string {
  const fraction = places > 0 ? `.${digits.slice(1).padEnd(places, '0')}` : '';
  return `${digits[0] ?? 0}${fraction}e${exponentText(digits ? point - 1 : 0, 2)}`;
}

function fixed({ digits, point }: Decimal, places: number): string {
  const whole = point > 0 ? digits.slice(0, point).padEnd(point, '0') : '0';
  const fraction = point >= 0 ? digits.slice(point) : '0'.repeat(-point) + digits;
  return places > 0 ? `${whole}.${fraction.padEnd(places, '0')}` : whole;
}

function general(value: number, precision: number | undefined): string {
  const significant = precision === undefined ? 6 : Math.max(precision, 1);
  const decimal = precision === undefined ? shortestDecimal(value) : round(exactDecimal(value), significant);
  const { digits, point } = decimal;
  return point < -3 || point > significant
    ? scientific(decimal, digits.length - 1)
    : fixed(decimal, digits.length - point);
}

function hexadecimal(value: number, precision: number | undefined): string {
  let { mantissa, exponent } = binaryParts(value);
  const shift = 53 - mantissa.toString(2).length;
  mantissa <<= BigInt(shift);
  exponent = value === 0 ? 0 : exponent + 52 - shift;
  if (precision !== undefined && precision < 13) {
    const unit = 1n << BigInt(52 - 4 * precision);
    mantissa = ((mantissa + unit / 2n - 1n + ((mantissa / unit) % 2n)) / unit) * unit;
    if (mantissa >> 53n) [mantissa, exponent] = [mantissa >> 1n, exponent + 1];
  }
  const digits = mantissa.toString(16).padStart(14, '0');
  const fraction = digits
    .slice(1)
    .replace(/0+$/, '')
    .padEnd(precision ?? 0, '0');
  return `0x${digits[0]}${fraction && '.'}${fraction}p${exponentText(exponent, 2)}`;
}

/** The magnitude of a finite number, for the lower-case verbs b, e, f, g and x. */
export function formatMagnitude(value: number, verb: string, precision: number | undefined): string {
  if (verb === 'g') return general(value, precision);
  if (verb === 'x') return hexadecimal(value, precision);
  if (verb === 'b') {
    const { mantissa, exponent } = binaryParts(value);
    return `${mantissa}p${exponentText(exponent, 1)}`;
  }
  const places = precision ?? 6;
  const exact = exactDecimal(value);
  return verb === 'e'
    ? scientific(round(exact, places + 1), places)
    : fixed(round(exact, exact.point + places), places);
}
