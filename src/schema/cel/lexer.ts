import { CompileError } from './errors.js';

export interface Token {
  kind: 'name' | 'symbol' | 'integer' | 'double' | 'string' | 'end';
  text: string;
  position: number;
}

const quoted = (quote: string): string[] => [
  `[rR]${quote.repeat(3)}[^]*?${quote.repeat(3)}`,
  `[rR]${quote}[^${quote}\\n\\r]*${quote}`,
  `${quote.repeat(3)}(?:\\\\[^]|[^\\\\])*?${quote.repeat(3)}`,
  `${quote}(?:\\\\.|[^\\\\${quote}\\n\\r])*${quote}`,
];

const SHAPES: readonly (readonly [Token['kind'] | 'space', string])[] = [
  ['space', '[ \\t\\n\\r\\f]+|//[^\\n]*'],
  ['string', `[bB]?(?:${[...quoted('"'), ...quoted("'")].join('|')})`],
  ['double', '\\d*\\.\\d+(?:[eE][-+]?\\d+)?|\\d+[eE][-+]?\\d+'],
  ['integer', '(?:0x[\\da-fA-F]+|\\d+)[uU]?'],
  ['symbol', '&&|\\|\\||[=!<>]=|in\\b|[-+*/%<>!?:.,()[\\]{}]'],
  ['name', '[a-zA-Z_]\\w*'],
];

export function tokenize(source: string): Token[] {
  const scanner = new RegExp(SHAPES.map(([, shape]) => `(${shape})`).join('|'), 'y');
  const tokens: Token[] = [];
  while (scanner.lastIndex < source.length) {
    const position = scanner.lastIndex;
    const match = scanner.exec(source);
    if (match === null) {
      const found = source.charAt(position);
      throw new CompileError(
        `"'`.includes(found) ? 'a string is not closed' : `unexpected ${JSON.stringify(found)}`,
        position,
      );
    }
    const [kind = 'space'] = SHAPES.find((_, group) => match[group + 1] !== undefined) ?? [];
    if (kind !== 'space') tokens.push({ kind, text: match[0], position });
  }
  return tokens;
}

const ESCAPE = /\\(?:([abfnrtv\\?"'`])|([0-3][0-7]{2})|[xX]([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))?/g;
const CONTROLS: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** The value of a string or bytes token. */
export function unquote({ text, position }: Token): string | Uint8Array {
  const [opening = '', prefix = '', quote = ''] = /^([bBrR]*)("""|'''|.)/.exec(text) ?? [];
  const isBytes = /b/i.test(prefix);
  const written = text.slice(opening.length, -quote.length).replace(/\r\n?/g, '\n');
  // One character for each byte, so that an escape can stand for a byte that is not valid UTF-8.
  let body = isBytes ? Buffer.from(written).toString('latin1') : written;
  if (!/r/i.test(prefix)) {
    body = body.replace(ESCAPE, (_, letter?: string, octal?: string, hex?: string, short?: string, long?: string) => {
      if (letter) return CONTROLS[letter] ?? letter;
      const code = octal
        ? Number.parseInt(octal, 8)
        : Number.parseInt(hex ?? (isBytes ? '' : (short ?? long ?? '')), 16);
      if (code <= 0x10ffff && (code < 0xd800 || code > 0xdfff)) return String.fromCodePoint(code);
      throw new CompileError(
        "a string has an escape that CEL does not know; write \\\\ for a backslash, or use r'…'",
        position,
      );
    });
  }
  return isBytes ? Buffer.from(body, 'latin1') : body;
}
