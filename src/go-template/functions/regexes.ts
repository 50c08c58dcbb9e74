import { createRequire } from 'node:module';
import type { RE2JS } from 're2js';
import { getOwn } from '../../json/index.js';
import { fault } from '../error.js';
import { type Bytes, decode, encode, replaceStrays } from '../go/utf8.js';
import { type Budget, checkBytes } from '../limits.js';
import { type FunctionTable, fixed, type GoFunction, makeList } from '../runtime/signature.js';
import { List, STRING_LIST } from '../runtime/values.js';

const MAX_PATTERN_LENGTH = 8192;
const REPEAT_SUFFIX = '_0_';
const REFERENCE = /\$(?:\$|([\p{L}\p{Nd}_]+)|\{([\p{L}\p{Nd}_]+)\})/gu;

/** Start and end offsets of the whole match, then of each group; -1 for a group that took no part. */
type Offsets = number[];

/** Go lets groups share a name and re2js does not, so each repeat gets a longer one. */
function renameRepeatedGroups(source: string): string {
  const seen = new Set<string>();
  return source.replace(/\\.|\(\?P?<(\w+)>/gs, (text, written?: string) => {
    if (written === undefined) return text;
    let name = written;
    while (seen.has(name)) name += REPEAT_SUFFIX;
    seen.add(name);
    return text.replace(`<${written}>`, `<${name}>`);
  });
}

function compile(pattern: Bytes, budget: Budget): RE2JS | undefined {
  if (pattern.length > MAX_PATTERN_LENGTH) fault(`the pattern is longer than ${MAX_PATTERN_LENGTH} bytes`);
  // Unicode classes and case folding expand to long tables.
  budget.spend(100 + pattern.length * (/\\p|\(\?\w*i/i.test(pattern) ? 100 : 10));
  const source = decode(pattern);
  if (replaceStrays(source) !== source) return undefined;
  const library: typeof import('re2js') = createRequire(import.meta.url)('re2js');
  let regex: RE2JS;
  try {
    regex = library.RE2JS.compile(renameRepeatedGroups(source));
  } catch {
    return undefined;
  }
  budget.spend(regex.programSize() * 4);
  return regex;
}

/** One pattern applied to one text. */
class Search {
  readonly regex: RE2JS;
  readonly text: string;

  constructor(
    regex: RE2JS | undefined,
    bytes: Bytes,
    readonly budget: Budget,
  ) {
    this.regex = regex ?? fault('the pattern is not a valid regular expression');
    this.text = decode(bytes);
    budget.spend((bytes.length * this.regex.programSize()) / 16);
  }

  /** As in Go, an empty match right after another match does not count. A negative limit means all. */
  matches(limit: number): Offsets[] {
    const matcher = this.regex.matcher(replaceStrays(this.text));
    const groups = Array.from({ length: matcher.groupCount() + 1 }, (_, group) => group);
    // With a repetition before its end, as in `a*b|a`, each search may read all the rest before it settles.
    const lookaheadCost = /[*+}]\)*[^)]/.test(this.regex.pattern()) ? this.regex.programSize() / 64 : 0;
    const found: Offsets[] = [];
    for (let from = 0, previousEnd = -1; found.length !== limit && from <= this.text.length && matcher.find(from); ) {
      this.budget.spend(8 * groups.length + (this.text.length - from) * lookaheadCost);
      const [start, end] = [matcher.start(), matcher.end()];
      if (end !== previousEnd) found.push(groups.flatMap((group) => [matcher.start(group), matcher.end(group)]));
      previousEnd = end;
      from = end > start ? end : end + ((this.text.codePointAt(end) ?? 0) > 0xffff ? 2 : 1);
    }
    return found;
  }

  group(match: Offsets, index = 0): string {
    return this.text.slice(match[2 * index] ?? 0, match[2 * index + 1] ?? 0);
  }

  /** The first group of that name which took part. */
  namedGroup(match: Offsets, name: string): string {
    const index = getOwn(this.regex.namedGroups(), name);
    if (index === undefined) return '';
    return match[2 * index] === -1 ? this.namedGroup(match, name + REPEAT_SUFFIX) : this.group(match, index);
  }

  /** The text before, between and after the matches. */
  gaps(matches: readonly Offsets[]): string[] {
    return [...matches, []].map((match, at) => this.text.slice(matches[at - 1]?.[1] ?? 0, match[0]));
  }
}

function search(pattern: Bytes, text: Bytes, budget: Budget): Search {
  return new Search(compile(pattern, budget), text, budget);
}

function expand(template: string, found: Search, match: Offsets): string {
  let size = 0;
  return template.replace(REFERENCE, (_reference, bare?: string, braced?: string) => {
    const name = bare ?? braced;
    if (name === undefined) return '$';
    const text = /^(?:0|[1-9]\d*)$/.test(name) ? found.group(match, Number(name)) : found.namedGroup(match, name);
    size += text.length;
    checkBytes(size);
    return text;
  });
}

function replacer(literal: boolean): GoFunction {
  return fixed(['string', 'string', 'string'], (pattern, text, replacement, budget) => {
    const found = search(pattern, text, budget);
    const template = decode(replacement);
    const matches = found.matches(-1);
    budget.spend((matches.length * template.length) / 4);
    let result = '';
    for (const [at, gap] of found.gaps(matches).entries()) {
      const match = matches[at];
      result += gap;
      if (match) result += literal ? template : expand(template, found, match);
      checkBytes(result.length);
    }
    return encode(result);
  });
}

function split(pattern: Bytes, text: Bytes, limit: number, budget: Budget): List {
  const found = search(pattern, text, budget);
  if (limit === 0) return List.nil(STRING_LIST);
  if (text === '') return new List(pattern === '' ? [] : [''], STRING_LIST);
  const matches = found
    .matches(-1)
    .filter(([, end]) => end !== 0)
    .slice(0, limit < 0 ? undefined : limit - 1);
  const parts = found.gaps(matches);
  if (matches.at(-1)?.[0] === found.text.length) parts.pop();
  return makeList(parts.map(encode), budget, STRING_LIST);
}

function matcher(strict: boolean): GoFunction {
  return fixed(['string', 'string'], (pattern, text, budget) => {
    const regex = compile(pattern, budget);
    return (regex !== undefined || strict) && new Search(regex, text, budget).matches(1).length > 0;
  });
}

/** Each of these also exists with the prefix `must`. */
export const FALLIBLE_REGEX_FUNCTIONS: FunctionTable = {
  regexFind: fixed(['string', 'string'], (pattern, text, budget) => {
    const found = search(pattern, text, budget);
    return encode(found.group(found.matches(1)[0] ?? []));
  }),
  regexFindAll: fixed(['string', 'string', 'int'], (pattern, text, limit, budget) => {
    const found = search(pattern, text, budget);
    const texts = found.matches(limit).map((match) => encode(found.group(match)));
    return texts.length > 0 ? makeList(texts, budget, STRING_LIST) : List.nil(STRING_LIST);
  }),
  regexReplaceAll: replacer(false),
  regexReplaceAllLiteral: replacer(true),
  regexSplit: fixed(['string', 'string', 'int'], split),
};

export const REGEX_FUNCTIONS: FunctionTable = {
  regexMatch: matcher(false),
  mustRegexMatch: matcher(true),
  regexQuoteMeta: fixed(['string'], (text) => text.replace(/[\\.+*?()|[\]{}^$]/g, '\\$&')),
};
