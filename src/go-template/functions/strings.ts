import { fault } from '../error.js';
import { show } from '../go/format.js';
import { quote } from '../go/quote.js';
import { type Bytes, decode, encode, splitRunes, toBytes, toText } from '../go/utf8.js';
import { type Budget, checkBytes } from '../limits.js';
import { chargeEscapes, type FunctionTable, fixed, type GoFunction, makeList, variadic } from '../runtime/signature.js';
import { Dict, isNil, STRING_DICT, STRING_LIST } from '../runtime/values.js';

function trimWhile(text: Bytes, isTrimmed: (char: string) => boolean): Bytes {
  const chars = decode(text);
  const runes = /[\ud800-\udbff]/.test(chars) ? [...chars] : chars;
  let [start, end] = [0, runes.length];
  while (start < end && isTrimmed(runes[start] as string)) start++;
  while (start < end && isTrimmed(runes[end - 1] as string)) end--;
  const kept = runes.slice(start, end);
  return encode(typeof kept === 'string' ? kept : kept.join(''));
}

function repeat(count: number, text: Bytes): Bytes {
  if (count < 0) fault('the count is negative');
  checkBytes(count * text.length);
  return text === '' ? text : text.repeat(count);
}

/** The engine's search is quadratic at worst, which only shows with long needles. */
function chargeSearch(needle: Bytes, text: Bytes, budget: Budget): void {
  budget.spend((Math.max(0, text.length - needle.length) * needle.length) / 1024);
}

function cutAt(separator: Bytes, text: Bytes, budget: Budget): Bytes[] {
  chargeSearch(separator, text, budget);
  const parts = separator === '' ? splitRunes(text) : text.split(separator);
  budget.spend(parts.length / 2);
  return parts;
}

function replace(old: Bytes, replacement: Bytes, text: Bytes, budget: Budget): Bytes {
  const parts = old === '' ? ['', ...cutAt(old, text, budget), ''] : cutAt(old, text, budget);
  checkBytes((parts.length - 1) * replacement.length);
  return parts.join(replacement);
}

function indent(width: number, text: Bytes, budget: Budget): Bytes {
  const margin = repeat(width, ' ');
  return margin + replace('\n', `\n${margin}`, text, budget);
}

/** At most `limit` parts, unless it is negative. */
function split(separator: Bytes, limit: number, text: Bytes, budget: Budget): Bytes[] {
  const parts = cutAt(separator, text, budget);
  if (limit < 0 || parts.length <= limit) return parts;
  return limit === 0 ? [] : [...parts.slice(0, limit - 1), parts.slice(limit - 1).join(separator)];
}

function numbered(parts: readonly Bytes[], budget: Budget): Dict {
  budget.spend(parts.length * 4);
  return new Dict(
    parts.map((part, at) => [`_${at}`, part]),
    STRING_DICT,
  );
}

function substring(start: number, end: number, text: Bytes): Bytes {
  const from = Math.max(start, 0);
  const to = start >= 0 && (end < 0 || end > text.length) ? text.length : end;
  return from <= to && to <= text.length ? text.slice(from, to) : fault('the range is out of bounds');
}

function joinPresent(format: (text: Bytes, budget: Budget) => Bytes): GoFunction {
  return variadic([], 'tree', (values, budget) =>
    values
      .filter((value) => !isNil(value))
      .map((value) => format(show(value), budget))
      .join(' '),
  );
}

const trimAll = fixed(['string', 'string'], (cutset, text) => {
  const unwanted = new Set(toText(cutset));
  return trimWhile(text, (char) => unwanted.has(/\p{Cs}/u.test(char) ? '\ufffd' : char));
});

export const STRING_FUNCTIONS: FunctionTable = {
  hello: fixed([], () => 'Hello!'),
  toString: fixed(['tree'], show),
  cat: joinPresent((text) => text),
  quote: joinPresent((text, budget) => chargeEscapes(quote(text), budget)),
  squote: joinPresent((text) => `'${text}'`),
  trim: fixed(['string'], (text) => trimWhile(text, (char) => /\p{White_Space}/u.test(char))),
  trimAll,
  trimall: trimAll,
  trimPrefix: fixed(['string', 'string'], (prefix, text) =>
    text.startsWith(prefix) ? text.slice(prefix.length) : text,
  ),
  trimSuffix: fixed(['string', 'string'], (suffix, text) =>
    text.endsWith(suffix) ? text.slice(0, text.length - suffix.length) : text,
  ),
  // sprig reads each byte as a character here, which mangles text beyond ASCII once anything is removed.
  nospace: fixed(['string'], (text) => {
    const kept = text.replace(/\p{White_Space}/gu, '');
    return kept === text ? text : toBytes(kept);
  }),
  contains: fixed(['string', 'string'], (part, text, budget) => {
    chargeSearch(part, text, budget);
    return text.includes(part);
  }),
  hasPrefix: fixed(['string', 'string'], (prefix, text) => text.startsWith(prefix)),
  hasSuffix: fixed(['string', 'string'], (suffix, text) => text.endsWith(suffix)),
  repeat: fixed(['int', 'string'], repeat),
  replace: fixed(['string', 'string', 'string'], replace),
  indent: fixed(['int', 'string'], indent),
  nindent: fixed(['int', 'string'], (width, text, budget) => `\n${indent(width, text, budget)}`),
  substr: fixed(['int', 'int', 'string'], substring),
  trunc: fixed(['int', 'string'], (length, text) => (length < 0 ? text.slice(length) : text.slice(0, length))),
  plural: fixed(['string', 'string', 'int'], (one, many, count) => (count === 1 ? one : many)),
  splitList: fixed(['string', 'string'], (separator, text, budget) =>
    makeList(cutAt(separator, text, budget), budget, STRING_LIST),
  ),
  split: fixed(['string', 'string'], (separator, text, budget) => numbered(cutAt(separator, text, budget), budget)),
  splitn: fixed(['string', 'int', 'string'], (separator, limit, text, budget) =>
    numbered(split(separator, limit, text, budget), budget),
  ),
};
