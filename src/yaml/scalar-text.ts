import type { Cursor } from './cursor.js';

const ESCAPES: Readonly<Record<string, string>> = {
  '0': '\0',
  a: '\x07',
  b: '\b',
  t: '\t',
  '\t': '\t',
  n: '\n',
  v: '\v',
  f: '\f',
  r: '\r',
  e: '\x1b',
  ' ': ' ',
  '"': '"',
  "'": "'",
  '\\': '\\',
  N: '\x85',
  _: '\xa0',
  L: '\u2028',
  P: '\u2029',
};
const NUMERIC_ESCAPE = /\\(?:x([\da-fA-F]{2})|u([\da-fA-F]{4})|U([\da-fA-F]{8}))/y;
const BLOCK_HEADER = /([|>])(?:([+-])(\d)?|(\d)([+-])?)?/y;
const TAB_INDENT = 'a tab is used for indentation';

/** A single line break reads as a space; of several, the first is dropped. */
function fold(breaks: string): string {
  return breaks[0] === '\n' ? breaks.slice(1) || ' ' : breaks;
}

/** Consumes the white space between two words and returns what it stands for. */
function takeGap(cursor: Cursor, indent: number): string {
  const start = cursor.offset;
  let breaks = '';
  for (;;) {
    if (cursor.atBreak()) breaks += cursor.takeBreak();
    else if (!cursor.atBlank()) return breaks ? fold(breaks) : cursor.text.slice(start, cursor.offset);
    else if (breaks && cursor.column < indent && cursor.char() === '\t') cursor.fail(TAB_INDENT);
    else cursor.offset++;
  }
}

/** Reads an unquoted scalar and the white space after it. `endLine` is the line of its last word. */
export function readPlain(cursor: Cursor, parentIndent: number, inFlow: boolean): { text: string; endLine: number } {
  let text = '';
  let gap = '';
  let endLine = cursor.line;
  while (cursor.char() !== '#' && !cursor.atDocumentMarker()) {
    const start = cursor.offset;
    for (; !cursor.atGap(); cursor.offset++) {
      const char = cursor.char();
      if (char === ':' ? cursor.atGap(1) : inFlow && ',?[]{}'.includes(char)) break;
    }
    if (cursor.offset === start) break;
    text += gap + cursor.text.slice(start, cursor.offset);
    endLine = cursor.line;
    gap = takeGap(cursor, parentIndent + 1);
    if (!gap || (!inFlow && cursor.column <= parentIndent)) break;
  }
  return { text, endLine };
}

function readEscape(cursor: Cursor, jsonEscapes: boolean): string {
  if (cursor.atBreak(1)) {
    cursor.offset++;
    cursor.takeBreak();
    let breaks = '';
    while (cursor.atBlank() || cursor.atBreak()) {
      if (cursor.atBlank()) cursor.offset++;
      else breaks += cursor.takeBreak();
    }
    return breaks;
  }
  const letter = cursor.char(1);
  const simple = jsonEscapes && letter === '/' ? '/' : ESCAPES[letter];
  if (simple !== undefined) {
    cursor.offset += 2;
    return simple;
  }
  const match = cursor.take(NUMERIC_ESCAPE) ?? cursor.fail('a quoted string has an unknown escape sequence');
  const code = Number.parseInt(match[0].slice(2), 16);
  if (code > 0x10ffff || (code >= 0xd800 && code <= 0xdfff && !jsonEscapes)) {
    cursor.fail('an escape sequence does not name a Unicode character');
  }
  return String.fromCodePoint(code);
}

/** `jsonEscapes` admits the two that only JSON has: `\/` and surrogate pairs. */
export function readQuoted(cursor: Cursor, jsonEscapes: boolean): string {
  const quote = cursor.char();
  const escapeMark = quote === '"' ? '\\' : quote;
  const line = cursor.line;
  let text = '';
  cursor.offset++;
  for (;;) {
    if (cursor.atEnd || cursor.atDocumentMarker()) cursor.fail('a quoted string is not closed', line);
    const start = cursor.offset;
    while (!cursor.atGap() && cursor.char() !== quote && cursor.char() !== escapeMark) cursor.offset++;
    text += cursor.text.slice(start, cursor.offset);
    if (cursor.char() === '\\') {
      text += readEscape(cursor, jsonEscapes);
    } else if (cursor.char() !== quote) {
      text += takeGap(cursor, 0);
    } else if (quote === "'" && cursor.char(1) === "'") {
      text += "'";
      cursor.offset += 2;
    } else {
      cursor.offset++;
      return text;
    }
  }
}

/** Skips empty lines and up to `indent` spaces of the next. `widest` is the deepest column reached. */
function takeEmptyLines(cursor: Cursor, indent: number): { breaks: string; widest: number } {
  let breaks = '';
  let widest = 0;
  for (;;) {
    while (cursor.column < indent && cursor.char() === ' ') cursor.offset++;
    widest = Math.max(widest, cursor.column);
    if (cursor.column < indent && cursor.char() === '\t') cursor.fail(TAB_INDENT);
    if (!cursor.atBreak()) return { breaks, widest };
    breaks += cursor.takeBreak();
  }
}

/** Reads a `|` or `>` scalar. */
export function readBlock(cursor: Cursor, parentIndent: number): string {
  const header = cursor.take(BLOCK_HEADER) as RegExpExecArray;
  const chomping = header[2] ?? header[5];
  const increment = header[3] ?? header[4];
  if (increment === '0') cursor.fail('a block scalar cannot be indented by 0');
  cursor.finishLine('the header of a block scalar');

  const stated = increment ? Math.max(parentIndent, 0) + Number(increment) : undefined;
  let { breaks, widest } = takeEmptyLines(cursor, stated ?? Number.POSITIVE_INFINITY);
  const indent = stated ?? Math.max(widest, parentIndent + 1, 1);
  let text = '';
  let lineEnd = '';
  let previousFolds = false;
  while (cursor.column === indent && !cursor.atEnd) {
    const folds = header[1] === '>' && !cursor.atBlank();
    text += (folds && previousFolds ? fold(lineEnd + breaks) : lineEnd + breaks) + cursor.takeRestOfLine();
    previousFolds = folds;
    lineEnd = cursor.takeBreak();
    breaks = takeEmptyLines(cursor, indent).breaks;
  }
  if (chomping === '-') return text;
  return text + lineEnd + (chomping === '+' ? breaks : '');
}
