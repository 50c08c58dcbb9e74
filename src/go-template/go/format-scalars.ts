import { formatMagnitude } from './floats.js';
import { canBackquote, isPrintable, quote } from './quote.js';
import { type Bytes, isAscii, splitRunes, toBytes } from './utf8.js';

/** One `%` directive. For `%#v`, `goSyntax` is set in place of `sharp`. */
export interface Directive {
  verb: string;
  width?: number;
  precision?: number;
  minus?: boolean;
  plus?: boolean;
  sharp?: boolean;
  space?: boolean;
  zero?: boolean;
  goSyntax?: boolean;
}

const BASES: Readonly<Record<string, [radix: number, prefix: string]>> = {
  v: [10, ''],
  d: [10, ''],
  b: [2, '0b'],
  o: [8, '0'],
  O: [8, '0'],
  x: [16, '0x'],
  X: [16, '0x'],
};

export function pad(text: Bytes, { width, minus, zero }: Directive, zerosAllowed = true): Bytes {
  if (!width) return text;
  const missing = Math.max(0, width - (isAscii(text) ? text : splitRunes(text)).length);
  return minus ? text + ' '.repeat(missing) : (zero && zerosAllowed ? '0' : ' ').repeat(missing) + text;
}

function signOf(negative: boolean, { plus, space }: Directive): string {
  if (negative) return '-';
  if (plus) return '+';
  return space ? ' ' : '';
}

export function truncate(text: Bytes, { precision }: Directive): Bytes {
  return precision === undefined ? text : splitRunes(text).slice(0, precision).join('');
}

/** Like the functions below, gives undefined when the verb does not suit the type. */
export function formatString(text: Bytes, directive: Directive): Bytes | undefined {
  const { verb, sharp, space } = directive;
  if (verb === 'q' || (verb === 'v' && directive.goSyntax)) {
    const kept = truncate(text, directive);
    return pad(sharp && canBackquote(kept) ? `\`${kept}\`` : quote(kept, '"', directive.plus), directive);
  }
  if (verb === 'v' || verb === 's') return pad(truncate(text, directive), directive);
  if (verb !== 'x' && verb !== 'X') return undefined;
  const prefix = sharp ? '0x' : '';
  const pairs = Buffer.from(text.slice(0, directive.precision), 'latin1').toString('hex');
  const digits = pairs && prefix + (space ? pairs.replace(/..(?!$)/g, `$& ${prefix}`) : pairs);
  return pad(verb === 'X' ? digits.toUpperCase() : digits, directive);
}

function formatRune(value: bigint, directive: Directive): Bytes {
  const code = BigInt.asUintN(64, value);
  const char = code <= 0x10ffffn ? String.fromCodePoint(Number(code)) : undefined;
  const bytes = toBytes(char ?? '\ufffd');
  if (directive.verb === 'c') return pad(bytes, directive);
  if (directive.verb === 'q') return pad(quote(bytes, "'", directive.plus), directive);
  const digits = code
    .toString(16)
    .toUpperCase()
    .padStart(Math.max(4, directive.precision ?? 0), '0');
  return pad(`U+${digits}${directive.sharp && char && isPrintable(char) ? ` '${bytes}'` : ''}`, directive, false);
}

export function formatInteger(value: bigint, directive: Directive): Bytes | undefined {
  const { verb, precision, width = 0 } = directive;
  if (verb === 'c' || verb === 'q' || verb === 'U') return formatRune(value, directive);
  const [radix, prefix = ''] = BASES[verb] ?? [];
  if (!radix) return undefined;
  if (precision === 0 && value === 0n) return pad('', directive, false);
  const sign = signOf(value < 0n, directive);
  const least = precision ?? (directive.zero && !directive.minus ? width - sign.length : 0);
  let digits = (value < 0n ? -value : value).toString(radix).padStart(least, '0');
  if (directive.sharp && !(radix === 8 && digits[0] === '0')) digits = prefix + digits;
  if (verb === 'O') digits = `0o${digits}`;
  return pad(sign + (verb === 'X' ? digits.toUpperCase() : digits), directive, false);
}

/** The `#` flag: always a point, and for some verbs trailing zeros up to the precision. */
function keepPoint(magnitude: string, { verb, precision }: Directive): string {
  const at = magnitude.search(/x/i.test(verb) ? /p/ : /e|$/);
  const mantissa = magnitude.slice(0, at);
  const present = mantissa === '0' ? 1 : mantissa.replace('.', '').replace(/^0+/, '').length;
  const wanted = 'vgGx'.includes(verb) ? (precision ?? 6) : 0;
  const zeros = '0'.repeat(Math.max(0, wanted - present));
  return mantissa + (mantissa.includes('.') ? '' : '.') + zeros + magnitude.slice(at);
}

export function formatFloat(value: number, directive: Directive): Bytes | undefined {
  const { verb, width = 0 } = directive;
  if (!'vbeEfFgGxX'.includes(verb)) return undefined;
  const sign = signOf(value < 0 || Object.is(value, -0), directive);
  if (!Number.isFinite(value)) return pad(Number.isNaN(value) ? `${sign}NaN` : `${sign || '+'}Inf`, directive, false);
  let magnitude = formatMagnitude(value, verb === 'v' ? 'g' : verb.toLowerCase(), directive.precision);
  if (directive.sharp && verb !== 'b') magnitude = keepPoint(magnitude, directive);
  if (verb < 'a') magnitude = magnitude.toUpperCase();
  if (directive.zero && !directive.minus) return sign + magnitude.padStart(width - sign.length, '0');
  return pad(sign + magnitude, directive);
}
