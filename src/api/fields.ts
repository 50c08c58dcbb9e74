import { z } from 'zod';
import type { Json } from '../json/index.js';

// Building blocks. What is given as `meta` goes into the CRDs and is enforced by the API server, not by `parse`.

// Cluster API's CRDs prune what they do not know, and a misspelt field must be caught by ours too.
const pruned = { 'x-kubernetes-preserve-unknown-fields': false };

/** Keeps unknown fields when parsing but leaves them out of the type, so that a misspelt field does not compile. */
export function object<Shape extends z.ZodRawShape>(shape: Shape): z.ZodObject<Shape> {
  return z.looseObject(shape).meta(pruned) as z.ZodObject<Shape>;
}

/** An object whose fields are all optional. */
export function optionalFields<Shape extends z.ZodRawShape>(shape: Shape) {
  return object(shape).partial().meta(pruned);
}

/** An object that needs at least one of its fields, whichever it is. */
export function someOf<Shape extends z.ZodRawShape>(shape: Shape) {
  return optionalFields(shape).meta({ minProperties: 1 });
}

export function text(maxLength: number): z.ZodString {
  return z.string().min(1).max(maxLength);
}

/** A list that server-side apply replaces as a whole. */
export function atomicList<Item extends z.ZodType>(item: Item, maxItems: number): z.ZodArray<Item> {
  return z.array(item).max(maxItems).meta({ 'x-kubernetes-list-type': 'atomic' });
}

/** A list whose items server-side apply merges by the given keys. */
export function keyedList<Item extends z.ZodType>(item: Item, maxItems: number, ...keys: string[]): z.ZodArray<Item> {
  return z.array(item).max(maxItems).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': keys });
}

/** Any JSON at run time; `Value` says what well-formed input holds. */
export function opaque<Value = Json>(): z.ZodType<NoInfer<Value>> {
  return z.unknown().meta({ 'x-kubernetes-preserve-unknown-fields': true }) as z.ZodType<Value>;
}

const label = '[a-z0-9]([-a-z0-9]*[a-z0-9])?';
const subdomain = `${label}(\\.${label})*`;
const word = '([A-Za-z0-9][-A-Za-z0-9_.]*)?[A-Za-z0-9]';

function matching(maxLength: number, pattern: string, expectation: string): z.ZodString {
  // Aborting on length keeps oversized input away from the regular expression.
  return z
    .string()
    .min(1)
    .max(maxLength, { abort: true })
    .regex(new RegExp(`^${pattern}$`), `must be ${expectation}`);
}

export function dnsSubdomain(maxLength = 253): z.ZodString {
  return matching(maxLength, subdomain, 'lower-case letters, digits, "-" and ".", with a letter or digit at each end');
}

export function qualifiedName(maxLength: number): z.ZodString {
  return matching(maxLength, `(${subdomain}/)?${word}`, 'a name with an optional DNS prefix, like example.com/Name');
}

export const dnsLabel = matching(63, label, 'lower-case letters, digits and "-", with a letter or digit at each end');
export const labelValue = matching(63, `(${word})?`, 'a valid label value');
export const kindName = matching(63, '[a-zA-Z]([-a-zA-Z0-9]*[a-zA-Z0-9])?', 'the name of a kind');
export const groupVersion = matching(
  317,
  `${subdomain}/[a-z]([-a-z0-9]*[a-z0-9])?`,
  'a group and version, like example.com/v1',
);
export const conditionReason = matching(1024, '[A-Za-z]([A-Za-z0-9_,:]*[A-Za-z0-9_])?', 'one word in CamelCase');
export const countRange = matching(32, '\\[[0-9]+-[0-9]+\\]', 'a range, like [3-5]');

export const int32 = z.int32().meta({ format: 'int32' });
// Not z.int(), which stops at 2^53: a variable's schema may well give the largest int64 as a bound.
export const int64 = z
  .number()
  .refine(Number.isInteger, 'must be an integer')
  .meta({ type: 'integer', format: 'int64' });
export const seconds = int32.min(0);
export const port = int32.min(1).max(65535);
export const timestamp = z.string().meta({ format: 'date-time' });
export const stringMap = z.record(z.string(), z.string());
export const intOrString = z.union([z.int32(), z.string()]).meta({ 'x-kubernetes-int-or-string': true });
