import { countCharacters } from '../../scalars.js';
import { fail } from '../errors.js';
import type { Meter } from '../meter.js';
import { type Cost, define, metered, type Overload, scan, scansFirst } from '../overload.js';
import type { List } from '../values.js';

const outOfRange = (): never => fail('a position is outside the string');

/** Positions in CEL count code points; those in JavaScript count UTF-16 units. */
function unitAt(text: string, position: bigint): number {
  const count = countCharacters(text);
  if (position < 0n || position > count) return outOfRange();
  return count === text.length ? Number(position) : [...text].slice(0, Number(position)).join('').length;
}

function substring(text: string, start: bigint, end = BigInt(countCharacters(text))): string {
  return start > end ? outOfRange() : text.slice(unitAt(text, start), unitAt(text, end));
}

function search(method: 'indexOf' | 'lastIndexOf', text: string, part: string, from?: bigint): bigint {
  if (from !== undefined && part === '') return from;
  if (from !== undefined && from >= countCharacters(text)) return -1n;
  const unit = text[method](part, from === undefined ? undefined : unitAt(text, from));
  return BigInt(unit < 0 ? -1 : countCharacters(text.slice(0, unit)));
}

/** Joins all pieces from the `limit`th on back together; a negative limit is none. */
function keepAtMost(pieces: string[], separator: string, limit: bigint): string[] {
  if (limit < 0n || limit >= pieces.length) return pieces;
  const last = Number(limit) - 1;
  return limit === 0n ? [] : [...pieces.slice(0, last), pieces.slice(last).join(separator)];
}

function split(text: string, separator: string, limit = -1n): string[] {
  return keepAtMost(separator === '' ? [...text] : text.split(separator), separator, limit);
}

function join(meter: Meter, pieces: List, separator = ''): string {
  for (const piece of pieces)
    meter.work(1 + separator.length + (typeof piece === 'string' ? piece.length : fail('an item is not a string')));
  return pieces.join(separator);
}

function replace(meter: Meter, text: string, old: string, replacement: string, limit = -1n): string {
  const pieces = old === '' ? ['', ...text, ''] : text.split(old);
  return join(meter, keepAtMost(pieces, old, limit < 0n ? limit : limit + 1n), replacement);
}

function findAll(meter: Meter, text: string, pattern: string, limit = -1n): string[] {
  const regex = meter.regexFor(pattern, text);
  const matcher = regex.matcher(text);
  const found: string[] = [];
  let previousEnd = -1;
  while (found.length !== Number(limit) && matcher.find()) {
    const [start, end] = [matcher.start(), matcher.end()];
    // Each search may read to the end of the text.
    meter.work(16 + 2 * (text.length - end) * regex.programSize());
    // Go skips an empty match that touches the match before it.
    if (end > start || start !== previousEnd) found.push(text.slice(start, end));
    previousEnd = end;
  }
  return found;
}

const ESCAPES: Readonly<Record<string, string>> = {
  '\x07': 'a',
  '\b': 'b',
  '\f': 'f',
  '\n': 'n',
  '\r': 'r',
  '\t': 't',
  '\v': 'v',
};

export function quote(text: string): string {
  return `"${text.replace(/["\\\p{Cc}]/gu, (found) => (ESCAPES[found] || '"\\'.includes(found) ? `\\${ESCAPES[found] ?? found}` : found))}"`;
}

function trim(text: string): string {
  const start = text.search(/\P{White_Space}/u);
  let end = text.length;
  while (/\p{White_Space}/u.test(text.charAt(end - 1))) end--;
  return start < 0 ? '' : text.slice(start, end);
}

const keepsSize: Cost = (text) => [scan(text.max), text];
const scansSecond: Cost = (_, part) => scan(part.max);
const matching = (text: { max: number }, pattern: { max: number }): number =>
  scan(text.max + 1) * Math.ceil(pattern.max / 4);
const finding: Cost = (text, pattern) => [matching(text, pattern), { min: 0, max: text.max }];
const splitting: Cost = (text, _, limit?) => {
  const most = limit?.integer ?? text.max;
  return [scan(text.max, 2), { min: 0, max: most < 0 ? Number.POSITIVE_INFINITY : most }];
};
const joining: Cost = (list, separator?) => {
  const max = list.max * list.item().max + Math.max(0, list.max - 1) * (separator?.max ?? 0);
  return [scan(max), { min: 0, max }];
};
const replacing: Cost = (text, old, replacement) => {
  const growing = replacement.max > old.min ? Math.ceil(text.max / old.min) * replacement.max : text.max;
  return [scan(text.max, 2), { min: 0, max: old.min === 0 ? (text.max + 1) * replacement.max + text.max : growing }];
};

export function strings(): Overload[] {
  const matches = (meter: Meter, text: string, pattern: string): boolean => meter.regexFor(pattern, text).test(text);
  return [
    define(
      'string.contains(string): bool',
      (text: string, part: string) => text.includes(part),
      (text, part) => scan(text.max) * scan(part.max),
    ),
    define('string.startsWith(string): bool', (text: string, part: string) => text.startsWith(part), scansSecond),
    define('string.endsWith(string): bool', (text: string, part: string) => text.endsWith(part), scansSecond),
    define('string.charAt(int): string', (text: string, at: bigint) => {
      const code = text.codePointAt(unitAt(text, at));
      return code === undefined ? '' : String.fromCodePoint(code);
    }),
    define(
      'string.lowerAscii(): string',
      (text: string) => text.replace(/[A-Z]+/g, (run) => run.toLowerCase()),
      keepsSize,
    ),
    define(
      'string.upperAscii(): string',
      (text: string) => text.replace(/[a-z]+/g, (run) => run.toUpperCase()),
      keepsSize,
    ),
    define('string.trim(): string', trim, keepsSize),
    define('strings.quote(string): string', quote, ({ min, max }) => [scan(max), { min: min + 2, max: 2 * max + 2 }]),
    metered('list<string>.join(): string', join, joining),
    metered('list<string>.join(string): string', join, joining),
    metered('matches(string, string): bool', matches),
    metered('string.matches(string): bool', matches, matching),
    metered(
      'string.find(string): string',
      (meter, text: string, pattern: string) => findAll(meter, text, pattern, 1n)[0] ?? '',
      finding,
    ),
    ...['', ', int'].flatMap((last) => [
      define(`string.indexOf(string${last}): int`, search.bind(null, 'indexOf'), scansFirst),
      define(`string.lastIndexOf(string${last}): int`, search.bind(null, 'lastIndexOf'), scansFirst),
      define(`string.substring(int${last}): string`, substring, keepsSize),
      define(`string.split(string${last}): list<string>`, split, splitting),
      metered(`string.replace(string, string${last}): string`, replace, replacing),
      metered(`string.findAll(string${last}): list<string>`, findAll, finding),
    ]),
  ];
}
