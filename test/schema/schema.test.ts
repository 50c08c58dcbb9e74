import { describe, expect, test } from 'vitest';
import {
  admitResource,
  applyDefaults,
  LimitError,
  prune,
  schemaAt,
  suggest,
  validate,
} from '../../src/schema/index.js';

const text = { type: 'string' };
const object = (properties, extra = {}) => ({ type: 'object', properties, ...extra });

describe('suggest', () => {
  test.each([
    ['reigon', 'region'],
    ['Zone', 'zone'],
    ['zon', 'zone'],
  ])('finds what %s was meant to be', (name, meant) => {
    expect(suggest(name, ['zones', 'zone', 'region'])).toBe(` (did you mean "${meant}"?)`);
  });

  test('says nothing when no name is near', () => {
    expect(suggest('size', ['zone', 'region'])).toBe('');
    expect(suggest('a', ['b'])).toBe('');
  });
});

describe('schemaAt', () => {
  const open = { 'x-kubernetes-preserve-unknown-fields': true };
  const schema = object({
    disks: { type: 'array', items: object({ id: text }) },
    tags: { type: 'object', additionalProperties: text },
    extra: object({ known: text }, open),
  });

  test.each([
    [['disks', 0, 'id'], text],
    [['disks', '-', 'id'], text],
    [['disks', 'id'], undefined],
    [['tags', 'anything'], text],
    [['tags', 'anything', 'deeper'], undefined],
    [['extra', 'known'], text],
    [['extra', 'other', 3], open],
    [['constructor'], undefined],
  ])('follows %j', (path, expected) => {
    expect(schemaAt(schema, path)).toEqual(expected);
  });
});

describe('validate', () => {
  test('reports every problem at its path, without quoting the value', () => {
    const schema = object(
      {
        token: { ...text, pattern: '^ghp_' },
        tier: { ...text, enum: ['small', 'large'] },
        disks: { type: 'array', uniqueItems: true, items: { type: 'integer', minimum: 10 } },
        hosts: { type: 'object', additionalProperties: { ...text, anyOf: [{ format: 'ipv4' }, { maxLength: 1 }] } },
      },
      { required: ['region'] },
    );
    const value = { token: 'hunter2', tier: 'lagre', disks: [7, 20, 20, 'big'], hosts: { 'a.b': 'hunter2' } };
    expect(validate(value, schema, { path: 'v' }).map(({ path, message }) => `${path}: ${message}`)).toEqual([
      'v.region: is required',
      'v.token: must match the pattern ^ghp_',
      'v.tier: must be one of "small", "large" (did you mean "large"?)',
      'v.disks[0]: must be at least 10',
      'v.disks[2]: repeats item 1',
      'v.disks[3]: must be an integer, not a string',
      'v.hosts[a.b]: fits no alternative of anyOf: must be in the format ipv4; or must have at most 1 character',
    ]);
  });

  test('matches a pattern that would make a backtracking engine hang', () => {
    expect(validate(`${'a'.repeat(5000)}!`, { ...text, pattern: '^(a+)+$' })).toHaveLength(1);
  });
});

describe('prune', () => {
  test('names what it drops, and what may have been meant', () => {
    expect(
      prune({ list: [{ nmae: 'a' }] }, object({ list: { type: 'array', items: object({ name: text }) } })),
    ).toEqual({
      value: { list: [{}] },
      pruned: [{ path: 'list[0].nmae', message: 'is not a field of the schema (did you mean "name"?)' }],
    });
  });
});

describe('__proto__ and constructor', () => {
  test('are ordinary keys', () => {
    const properties = JSON.parse(
      '{"__proto__": {"type": "object", "default": {}, "properties": {"a": {"type": "integer", "default": 1}}}}',
    );
    const schema = object(properties, {
      'x-kubernetes-validations': [{ rule: 'self.__underscores__proto__underscores__.a == 1' }],
    });
    const filled = applyDefaults({}, schema);
    expect(JSON.stringify(prune(filled, schema).value)).toBe('{"__proto__":{"a":1}}');
    expect(validate(filled, schema)).toEqual([]);
    expect(prune({ constructor: 1 }, schema).pruned).toHaveLength(1);
    expect(validate({}, object({}, { required: ['constructor'] }))).toHaveLength(1);
  });
});

describe('limits', () => {
  test('a value that is nested too deeply is refused', () => {
    const spec = JSON.parse(`${'['.repeat(3000)}${']'.repeat(3000)}`);
    expect(admitResource({ spec }, object({})).problems).toEqual([
      { path: '', message: 'is nested more than 128 levels deep' },
    ]);
  });

  test('defaults that multiply one another are refused', () => {
    let schema: object = { type: 'integer', default: 1 };
    for (let level = 0; level < 12; level++) schema = { type: 'array', items: schema, default: Array(10).fill(null) };
    expect(() => applyDefaults(null, schema)).toThrow(LimitError);
  });
});
