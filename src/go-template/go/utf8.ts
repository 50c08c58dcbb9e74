/** A Go string: one UTF-16 code unit per byte, so that lengths, offsets and order are Go's. */
export type Bytes = string;

const NON_ASCII = /[^\0-\x7f]/;
const TAIL = String.raw`[\x80-\xbf]`;
const SEQUENCE = [
  String.raw`[\xc2-\xdf]${TAIL}`,
  String.raw`(?:\xe0[\xa0-\xbf]|\xed[\x80-\x9f]|[\xe1-\xec\xee\xef]${TAIL})${TAIL}`,
  String.raw`(?:\xf0[\x90-\xbf]|\xf4[\x80-\x8f]|[\xf1-\xf3]${TAIL})${TAIL}{2}`,
].join('|');
const SEQUENCES_OR_STRAY = new RegExp(`((?:${SEQUENCE}){1,1000})|${String.raw`[\x80-\xff]`}`, 'g');
const RUNE = new RegExp(`${SEQUENCE}|[^]`, 'g');
const STRAY_BASE = 0xdc00;

export function isAscii(text: string): boolean {
  return !NON_ASCII.test(text);
}

/** Like `encode`, but a lone surrogate becomes U+FFFD, as it does in Go's JSON reader. */
export function toBytes(text: string): Bytes {
  return isAscii(text) ? text : Buffer.from(text).toString('latin1');
}

/** Text in which each byte that is not UTF-8 is kept as a lone surrogate. */
export function decode(bytes: Bytes): string {
  if (isAscii(bytes)) return bytes;
  return bytes.replace(SEQUENCES_OR_STRAY, (run, valid) =>
    valid ? Buffer.from(run, 'latin1').toString() : String.fromCharCode(STRAY_BASE + run.charCodeAt(0)),
  );
}

/** The inverse of `decode`. */
export function encode(text: string): Bytes {
  return text.replace(/([\udc80-\udcff])|[^\0-\x7f\udc80-\udcff]+/gu, (run, stray) =>
    stray ? String.fromCharCode(strayByte(stray) as number) : toBytes(run),
  );
}

/** The byte that a character of `decode`'s result stands for, if it is not a real character. */
export function strayByte(char: string): number | undefined {
  const byte = char.charCodeAt(0) - STRAY_BASE;
  return byte >= 0x80 && byte <= 0xff ? byte : undefined;
}

export function replaceStrays(text: string): string {
  return text.replace(/\p{Cs}/gu, '\ufffd');
}

/** Text as Go's `range` sees it: each byte that is not UTF-8 is U+FFFD. */
export function toText(bytes: Bytes): string {
  return isAscii(bytes) ? bytes : replaceStrays(decode(bytes));
}

export function splitRunes(bytes: Bytes): Bytes[] {
  return bytes.match(RUNE) ?? [];
}
