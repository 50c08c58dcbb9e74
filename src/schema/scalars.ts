import { equal, isObject, type Json } from '../json/index.js';
import { findFormat } from './formats/index.js';
import type { Steps } from './limits.js';
import { memoize } from './memo.js';
import { suggest } from './problem.js';
import { compileRegex, type Regex } from './regex.js';
import type { Schema } from './schema.js';

const compiledFor = memoize((_: Schema): { regex?: Regex | string } => ({}));

/** The schema's pattern, compiled once; or the reason why it is not valid. */
export function patternOf(schema: Schema, steps: Steps): Regex | string {
  const compiled = compiledFor(schema);
  compiled.regex ??= compileRegex(schema.pattern ?? '', steps);
  return compiled.regex;
}

export function countCharacters(text: string): number {
  return text.length - (text.match(/[\u{10000}-\u{10ffff}]/gu)?.length ?? 0);
}

/** Says what is wrong with a count, as in `must have at least 2 items`. */
export function countFault(count: number, min: number | undefined, max: number | undefined, noun: string): string[] {
  const amount = (bound: number): string => `${bound} ${noun}${bound === 1 ? '' : 's'}`;
  if (min !== undefined && count < min) return [`must have at least ${amount(min)}`];
  return max !== undefined && count > max ? [`must have at most ${amount(max)}`] : [];
}

function typeOf(value: Json): string {
  if (typeof value === 'number') return Number.isInteger(value) && Math.abs(value) < 2 ** 63 ? 'integer' : 'number';
  if (Array.isArray(value)) return 'array';
  return value === null ? 'null' : typeof value;
}

const withArticle = (type: string): string => (type === 'null' ? type : `${/^[aio]/.test(type) ? 'an' : 'a'} ${type}`);

export function typeFault(value: Json, schema: Schema): string | undefined {
  const declared = schema['x-kubernetes-int-or-string'] ? ['integer', 'string'] : schema.type ? [schema.type] : [];
  const actual = typeOf(value);
  if (value === null && (schema.nullable || declared.length === 0)) return undefined;
  const hasFormat = findFormat(schema.format) !== undefined;
  const isNumeric = declared.includes('integer') || declared.includes('number');
  // With a known format, Kubernetes lets a string or an array pass for any type but a number.
  if (hasFormat && !isNumeric && (actual === 'string' || actual === 'array')) return undefined;
  const allowed = hasFormat && declared.length === 0 ? ['string'] : declared;
  if (allowed.length === 0 || allowed.includes(actual) || (actual === 'integer' && isNumeric)) return undefined;
  return `must be ${allowed.map(withArticle).join(' or ')}, not ${withArticle(actual)}`;
}

export function enumFault(value: Json, { enum: allowed = [] }: Schema, steps: Steps): string | undefined {
  steps.spend(allowed.length);
  // Kubernetes converts the value to each candidate's type, which drops the fraction when that is an integer.
  const matches = (candidate: Json): boolean =>
    typeof value === 'number' && Number.isInteger(candidate)
      ? Math.trunc(value) === candidate
      : equal(value, candidate);
  if (allowed.length === 0 || (value !== null && allowed.some(matches))) return undefined;
  // The search for a suggestion is quadratic in the length.
  steps.spend(allowed.length * (typeof value === 'string' ? 4 + Math.min(value.length, 256) ** 2 / 8 : 4));
  const shown = allowed.slice(0, 20).map((candidate) => (isObject(candidate) ? '{…}' : JSON.stringify(candidate)));
  const names = allowed.filter((candidate) => typeof candidate === 'string');
  const hint = typeof value === 'string' ? suggest(value, names) : '';
  return `must be one of ${shown.join(', ')}${allowed.length > shown.length ? ', …' : ''}${hint}`;
}

export function stringFaults(text: string, schema: Schema, steps: Steps): string[] {
  steps.spend(text.length >> 4);
  const faults = countFault(countCharacters(text), schema.minLength, schema.maxLength, 'character');
  if (schema.pattern && faults.length === 0) {
    const regex = patternOf(schema, steps);
    if (typeof regex === 'string') return [`cannot be checked, because its pattern is not valid: ${regex}`];
    steps.spend(Math.floor((text.length * regex.programSize()) / 16));
    if (!regex.test(text)) faults.push(`must match the pattern ${schema.pattern}`);
  }
  if (findFormat(schema.format)?.(text) === false) faults.push(`must be in the format ${schema.format}`);
  return faults;
}

export function numberFaults(value: number, schema: Schema): string[] {
  // Kubernetes compares an integer with the whole part of a bound.
  const [minimum, maximum, factor] = [schema.minimum, schema.maximum, schema.multipleOf].map((bound) =>
    bound !== undefined && Number.isInteger(value) ? Math.trunc(bound) : bound,
  );
  const faults: string[] = [];
  if (minimum !== undefined && (schema.exclusiveMinimum ? value <= minimum : value < minimum)) {
    faults.push(`must be ${schema.exclusiveMinimum ? 'greater than' : 'at least'} ${schema.minimum}`);
  }
  if (maximum !== undefined && (schema.exclusiveMaximum ? value >= maximum : value > maximum)) {
    faults.push(`must be ${schema.exclusiveMaximum ? 'less than' : 'at most'} ${schema.maximum}`);
  }
  if (factor !== undefined && !isMultiple(value, factor)) faults.push(`must be a multiple of ${schema.multipleOf}`);
  return faults;
}

function isMultiple(value: number, factor: number): boolean {
  if (factor <= 0) return false;
  if (Number.isInteger(value)) return value % factor === 0;
  const quotient = value / factor;
  return Math.abs(quotient - Math.round(quotient)) <= 1e-9 * Math.abs(quotient);
}
