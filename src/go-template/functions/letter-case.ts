import { type Bytes, isAscii, toBytes, toText } from '../go/utf8.js';
import { type FunctionTable, fixed, type GoFunction } from '../runtime/signature.js';

/** Go maps one character to one, so ß has no upper case. */
function single(mapped: string, char: string): string {
  return [...mapped].length === 1 ? mapped : char;
}

function lowerChar(char: string): string {
  return char === 'İ' ? 'i' : single(char.toLowerCase(), char);
}

function upperChar(char: string): string {
  // Greek letters with a iota subscript: JavaScript expands them, while Go takes the title case.
  if (/[\u1f80-\u1f87\u1f90-\u1f97\u1fa0-\u1fa7]/.test(char)) return String.fromCharCode(char.charCodeAt(0) + 8);
  if (/[\u1fb3\u1fc3\u1ff3]/.test(char)) return String.fromCharCode(char.charCodeAt(0) + 9);
  return single(char.toUpperCase(), char);
}

function titleChar(char: string): string {
  const digraph = ['Ǆǅǆ', 'Ǉǈǉ', 'Ǌǋǌ', 'Ǳǲǳ'].find((forms) => forms.includes(char));
  // Georgian has an upper case but no title case.
  return digraph?.[1] ?? (/[\u10d0-\u10ff]/.test(char) ? char : upperChar(char));
}

function mapChars(text: string, map: (char: string) => string): string {
  return Array.from(text, map).join('');
}

function onText(transform: (text: string) => string): GoFunction {
  return fixed(['string'], (bytes, budget) => {
    budget.spend(10 + bytes.length * 4);
    return toBytes(transform(toText(bytes)));
  });
}

function wholeCase(ascii: (text: Bytes) => Bytes, map: (char: string) => string): GoFunction {
  const general = onText((text) => mapChars(text, map));
  return fixed(['string'], (bytes, budget) => (isAscii(bytes) ? ascii(bytes) : general.run([bytes], budget)));
}

const CONNECTOR = /[-_\p{White_Space}]/u;
const UPPER = /\p{Lu}/u;

/** A connector before a word is dropped, and capitals at the start of a word are lowered after the first. */
function pascalCase(text: string): string {
  const chars = [...text];
  const first = chars.findIndex((char) => !CONNECTOR.test(char));
  if (first === -1) return text + (chars.at(-1) ?? '');
  let inCapitals = false;
  const mapped = chars.map((char, at) => {
    if (at < first) return char;
    if (CONNECTOR.test(char)) return CONNECTOR.test(chars[at + 1] ?? '-') ? char : '';
    const startsWord = at === first || CONNECTOR.test(chars[at - 1] as string);
    inCapitals = (startsWord || inCapitals) && UPPER.test(char);
    if (startsWord) return upperChar(char);
    return inCapitals ? lowerChar(char) : char;
  });
  return mapped.join('');
}

const ALPHABETIC = String.raw`(?![\u3400-\u4d85\u4e00-\u9fcc\u{20000}-\u{2b81d}])\p{L}`;
const SMALL = String.raw`(?:(?!\p{Lu})${ALPHABETIC})`;
const WORD = new RegExp(
  [
    `(?<connector>${CONNECTOR.source}+)`,
    String.raw`(?<punctuation>\p{P}+)`,
    String.raw`(?<capitals>\p{Lu}${SMALL}+|\p{Lu}+?(?=\p{Lu}${SMALL})|\p{Lu}+)`,
    `(?<small>${SMALL}+)`,
    String.raw`(?<number>\p{N}+)`,
    String.raw`(?<other>(?:(?!${ALPHABETIC})[^\p{White_Space}\p{N}\p{P}])+)`,
  ].join('|'),
  'gu',
);

function separateWords(text: string, connector: string): string {
  const words = [...text.matchAll(WORD)];
  const kinds = words.map(({ groups = {} }) => Object.keys(groups).find((kind) => groups[kind] !== undefined));
  const isWord = (at: number): boolean => ![undefined, 'connector', 'punctuation'].includes(kinds[at]);
  // A number clings to the word before it, unless small letters follow: then it starts a word that takes them in.
  let inNumbered = false;
  const pieces = words.map(([word], at) => {
    const kind = kinds[at];
    const continues = inNumbered && (kind === 'small' || kind === 'number');
    const clings = kind === 'number' && !continues && isWord(at - 1) && kinds[at + 1] !== 'small';
    inNumbered = continues || (kind === 'number' && !clings);
    if (kind === 'connector') return connector.repeat(word.length);
    const separator = isWord(at) && isWord(at - 1) && !continues && !clings ? connector : '';
    return separator + (kind === 'capitals' ? word.replace(/\p{Lu}/gu, lowerChar) : word);
  });
  return pieces.join('');
}

export const CASE_FUNCTIONS: FunctionTable = {
  upper: wholeCase((text) => text.toUpperCase(), upperChar),
  lower: wholeCase((text) => text.toLowerCase(), lowerChar),
  title: onText((text) => text.replace(/(?<=^|[^\w\x80-\u{10ffff}]|\p{White_Space})./gsu, titleChar)),
  untitle: onText((text) => text.replace(/(?<=^|\p{White_Space})./gsu, lowerChar)),
  swapcase: onText((text) =>
    text.replace(/([\p{Lu}\p{Lt}])|(?<=^|\p{White_Space})(\p{Ll})|\p{Ll}/gu, (char, capital, initial) => {
      if (capital) return lowerChar(char);
      return initial ? titleChar(char) : upperChar(char);
    }),
  ),
  camelcase: onText(pascalCase),
  snakecase: onText((text) => separateWords(text, '_')),
  kebabcase: onText((text) => separateWords(text, '-')),
};
