import { Extension } from 'topologist/extension';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';

async function declared(schemas) {
  return (await new Extension().discoverVariables('a', schemas).call('DiscoverVariables', 'a', {})).variables;
}

const keep = { 'x-kubernetes-preserve-unknown-fields': true };
const string = { type: 'string' };
const rules = { 'x-kubernetes-validations': [{ rule: 'self != ""' }] };

describe('discovered variables', () => {
  it('are required unless optional or defaulted', async () => {
    const variables = await declared({ a: z.string(), b: z.string().optional(), c: z.boolean().default(false) });
    expect(variables).toEqual([
      { name: 'a', required: true, schema: { openAPIV3Schema: string } },
      { name: 'b', required: false, schema: { openAPIV3Schema: string } },
      { name: 'c', required: false, schema: { openAPIV3Schema: { type: 'boolean', default: false } } },
    ]);
  });

  it.each([
    ['an integer', z.int().positive(), { type: 'integer', minimum: 0, exclusiveMinimum: true }],
    [
      'a strict object',
      z.strictObject({ a: z.string() }),
      { type: 'object', properties: { a: string }, required: ['a'] },
    ],
    ['a loose object', z.looseObject({}), { type: 'object', ...keep }],
    ['a record', z.record(z.string(), z.string()), { type: 'object', additionalProperties: string }],
    ['a list of anything', z.array(z.unknown()).max(2), { type: 'array', maxItems: 2, items: keep }],
    ['literals', z.union([z.literal('a'), z.literal('b')]).default('a'), { ...string, enum: ['a', 'b'], default: 'a' }],
    ['an integer or a string', z.union([z.int(), z.string()]), { 'x-kubernetes-int-or-string': true }],
    ['a host name', z.hostname(), { ...string, format: 'hostname' }],
    ['a transformed value', z.string().transform(Number), string],
    ['two patterns', z.string().regex(/a/).regex(/b/), { ...string, allOf: [{ pattern: 'a' }, { pattern: 'b' }] }],
    ['CEL and an example', z.string().meta({ ...rules, examples: ['a'] }), { ...string, ...rules, example: 'a' }],
    ['a schema with an id', z.string().meta({ id: 'zone' }).default('a'), { ...string, default: 'a' }],
  ])('express %s', async (_name, schema, expected) => {
    expect((await declared({ value: schema }))[0].schema.openAPIV3Schema).toEqual(expected);
  });

  const tree = z.object({ children: z.lazy(() => z.array(tree)) });
  it.each([
    [z.object({ a: z.array(z.string().nullable()) }), /value\.a\[\] .*null is not a value/],
    [z.union([z.string(), z.boolean()]), /a union can only/],
    [z.discriminatedUnion('k', [z.object({ k: z.literal(1) }), z.object({ k: z.literal(2) })]), /a union can only/],
    [z.literal(['a', 1]), /different types/],
    [z.number().max(0.5), /maximum must be a whole number/],
    [z.int().multipleOf(2), /no multipleOf/],
    [z.string().regex(/^(?!kube-)/), /not RE2/],
    [z.string().regex(/a/i), /flags/],
    [z.date(), /Date/],
    [tree, /recursive/],
    [z.object({ a: z.string() }).catchall(z.string()), /not both/],
    [z.enum(Array.from({ length: 101 }, (_, index) => `zone-${index}`)), /enum: Too big/],
    [z.string().min(3).default('a'), /default/],
  ])('are refused at start-up when a ClusterClass cannot express them (%#)', (schema, reason) => {
    expect(() => new Extension().discoverVariables('a', { value: schema })).toThrow(reason);
  });

  it.each(['builtin', 'a.b', ''])('cannot be named %j', (name) => {
    expect(() => new Extension().discoverVariables('a', { [name]: z.string() })).toThrow('a name cannot');
  });
});
