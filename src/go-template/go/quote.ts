import { type Bytes, decode, strayByte, toBytes } from './utf8.js';

export const SHORT_ESCAPES: ReadonlyMap<string, string> = new Map(
  Object.entries({ a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v', '\\': '\\' }),
);

export function hex(value: number, width: number): string {
  return value.toString(16).padStart(width, '0');
}

export function isPrintable(char: string): boolean {
  return /[\p{L}\p{M}\p{N}\p{P}\p{S} ]/u.test(char);
}

function escapeChar(char: string, asciiOnly: boolean): Bytes {
  for (const [letter, meaning] of SHORT_ESCAPES) if (meaning === char) return `\\${letter}`;
  const code = char.codePointAt(0) as number;
  const byte = code < 0x80 ? code : strayByte(char);
  if (byte !== undefined) return `\\x${hex(byte, 2)}`;
  if (!asciiOnly && isPrintable(char)) return toBytes(char);
  return code > 0xffff ? `\\U${hex(code, 8)}` : `\\u${hex(code, 4)}`;
}

/** A Go literal, as `%q` writes it. */
export function quote(bytes: Bytes, mark: '"' | "'" = '"', asciiOnly = false): Bytes {
  const body = decode(bytes).replace(/[^ -~]|["'\\]/gu, (char) => {
    if (char === '"' || char === "'") return char === mark ? `\\${char}` : char;
    return escapeChar(char, asciiOnly);
  });
  return mark + body + mark;
}

export function canBackquote(bytes: Bytes): boolean {
  return !/[^\t -~\x80-\u{10ffff}]|[`\ufeff\p{Cs}]/u.test(decode(bytes));
}
