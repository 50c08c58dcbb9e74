import { fault } from '../error.js';
import { show, sprint } from '../go/format.js';
import { sprintf } from '../go/printf.js';
import { hex, isPrintable } from '../go/quote.js';
import { percentEncode } from '../go/url.js';
import { type Bytes, decode, encode, strayByte } from '../go/utf8.js';
import { chargeEscapes, type FunctionTable, fixed, type GoFunction, variadic } from '../runtime/signature.js';
import { Dict, Integer, integerOf, isTruthy, List, STRING_DICT, typeName, type Value } from '../runtime/values.js';
import { COMPARISONS } from './comparisons.js';
import { sliceList } from './lists.js';

const HTML_ESCAPES: Readonly<Record<string, string>> = {
  '\0': '\xef\xbf\xbd',
  '"': '&#34;',
  "'": '&#39;',
  '&': '&amp;',
  '<': '&lt;',
  '>': '&gt;',
};

function position(index: Value): number {
  return Number(integerOf(index) ?? fault(`expected an integer as the index, got ${typeName(index)}`));
}

function indexOnce(subject: Value, key: Value): Value {
  if (subject instanceof Dict) {
    if (typeof key !== 'string') fault(`expected a string as the key, got ${typeName(key)}`);
    return subject.get(key) ?? (subject.type === STRING_DICT ? '' : null);
  }
  if (typeof subject !== 'string' && !(subject instanceof List)) fault(`cannot index ${typeName(subject)}`);
  const at = position(key);
  if (at < 0 || at >= lengthOf(subject)) fault('the index is out of range');
  return subject instanceof List ? subject.items[at] : new Integer('uint8', BigInt(subject.charCodeAt(at)));
}

function lengthOf(value: Value): number {
  if (typeof value === 'string') return value.length;
  if (value instanceof List) return value.items.length;
  return value instanceof Dict ? value.members.size : fault(`${typeName(value)} has no length`);
}

function escaper(escapeText: (text: Bytes) => Bytes): GoFunction {
  return variadic([], 'tree', (values, budget) =>
    chargeEscapes(escapeText(sprint(values.map((value) => value ?? '<no value>'))), budget),
  );
}

function escapeScriptChar(char: string): string {
  if ('\\\'"'.includes(char)) return `\\${char}`;
  if (char === '\x7f' || (char > '~' && (isPrintable(char) || strayByte(char)))) return char;
  return `\\u${hex(char.codePointAt(0) as number, 4).toUpperCase()}`;
}

/** Only the signature counts: the compiler evaluates `and` and `or` itself, to stop early. */
const LOGICAL = variadic(['any'], 'any', (first) => first);

/** Go's own functions. */
export const BUILTINS: FunctionTable = {
  ...COMPARISONS,
  and: LOGICAL,
  or: LOGICAL,
  not: fixed(['any'], (value) => !isTruthy(value)),
  len: fixed(['any'], (value) => BigInt(lengthOf(value))),
  call: variadic(['any'], 'any', (value) => fault(`${typeName(value)} is not a function`)),
  index: variadic(['any'], 'any', (subject, keys) => keys.reduce(indexOnce, subject ?? fault('cannot index <nil>'))),
  slice: variadic(['any'], 'any', (subject, indexes, budget) => {
    const [start = 0, end = lengthOf(subject), ...limits] = indexes.map(position);
    if (subject instanceof List && limits.length <= 1 && end <= (limits[0] ?? end)) {
      return sliceList(
        limits[0] === undefined ? subject : sliceList(subject, 0, limits[0], budget),
        start,
        end,
        budget,
      );
    }
    if (typeof subject !== 'string' || limits.length > 0) fault(`cannot slice ${typeName(subject)} with these indexes`);
    return start >= 0 && start <= end && end <= subject.length ? subject.slice(start, end) : fault('out of range');
  }),
  print: variadic([], 'tree', sprint),
  println: variadic([], 'tree', (values) => `${values.map(show).join(' ')}\n`),
  printf: variadic(['string'], 'tree', (format, values, budget) => {
    budget.spend(format.length / 2 + values.length * 10);
    const text = sprintf(format, values);
    return /%[^%a-z]*[qxX]/.test(format) ? chargeEscapes(text, budget) : text;
  }),
  html: escaper((text) => text.replace(/[\0"'&<>]/g, (char) => HTML_ESCAPES[char] as string)),
  js: escaper((text) => encode(decode(text).replace(/[^ -~]|[\\'"<>&=]/gu, escapeScriptChar))),
  urlquery: escaper((text) => percentEncode(text, /[^\w.~ -]/g).replaceAll(' ', '+')),
};
