import { fitsInt64, parseFloat64, parseInteger } from '../go/numbers.js';
import { SHORT_ESCAPES } from '../go/quote.js';
import { type Bytes, toBytes } from '../go/utf8.js';
import { Complex } from '../runtime/values.js';
import type { Literal } from './ast.js';

const PIECE = /\\(?:x[\da-fA-F]{2}|u[\da-fA-F]{4}|U[\da-fA-F]{8}|[0-7]{3}|.)|./gsu;

/** One character or escape. `\x` and octal escapes name a byte, not a character. */
function readPiece(piece: string, mark: string): { code: number; isByte: boolean } | undefined {
  if (piece[0] !== '\\') return { code: piece.codePointAt(0) as number, isByte: false };
  const letter = piece.charAt(1);
  if (piece.length <= 3) {
    const char = letter === mark ? mark : SHORT_ESCAPES.get(letter);
    return char === undefined ? undefined : { code: char.charCodeAt(0), isByte: true };
  }
  const isByte = letter !== 'u' && letter !== 'U';
  const code = letter <= '7' ? Number.parseInt(piece.slice(1), 8) : Number.parseInt(piece.slice(2), 16);
  const valid = isByte ? code <= 0xff : code <= 0x10ffff && (code < 0xd800 || code > 0xdfff);
  return valid ? { code, isByte } : undefined;
}

export function readString(source: string): Bytes | undefined {
  const body = source.slice(1, -1);
  if (source[0] === '`') return toBytes(body.replaceAll('\r', ''));
  if (!body.includes('\\')) return toBytes(body);
  let bytes = '';
  for (const [text] of body.matchAll(PIECE)) {
    const piece = readPiece(text, '"');
    if (!piece) return undefined;
    bytes += piece.isByte ? String.fromCharCode(piece.code) : toBytes(String.fromCodePoint(piece.code));
  }
  return bytes;
}

export function readCharacter(source: string): Literal | undefined {
  const [only, ...others] = source.slice(1, -1).match(PIECE) ?? [];
  const code = only !== undefined && others.length === 0 ? readPiece(only, "'")?.code : undefined;
  return code === undefined
    ? undefined
    : { kind: 'literal', value: BigInt(code), asInteger: BigInt(code), asFloat: code };
}

function floatLiteral(value: number | Complex, asFloat: number | undefined): Literal {
  const isInteger = asFloat !== undefined && Number.isInteger(asFloat) && fitsInt64(BigInt(asFloat));
  return { kind: 'literal', value, asFloat, asInteger: isInteger ? BigInt(asFloat) : undefined };
}

/** `first` and `second` are the two halves of `1+2i`. */
export function readComplex(first: string, second: string): Literal | undefined {
  const real = parseFloat64(first);
  const imaginary = second.endsWith('i') ? parseFloat64(second.slice(0, -1)) : undefined;
  if (real === undefined || imaginary === undefined) return undefined;
  return floatLiteral(new Complex(real, imaginary), imaginary === 0 ? real : undefined);
}

export function readNumber(source: string): Literal | undefined {
  if (source.endsWith('i')) return readComplex('0', source);
  const integer = parseInteger(source);
  if (integer === undefined) {
    const value = /[.ep]/i.test(source) ? parseFloat64(source) : undefined;
    return value === undefined ? undefined : floatLiteral(value, value);
  }
  const asFloat = Number(integer);
  // Go takes the e of a signed hexadecimal such as -0x1e for an exponent, and makes the constant a float.
  const value = /^[-+].*e/i.test(source) ? asFloat : integer;
  if (fitsInt64(integer)) return { kind: 'literal', value, asInteger: integer, asFloat };
  return /^\d/.test(source) && integer < 2n ** 64n ? { kind: 'literal', value: undefined, asFloat } : undefined;
}
