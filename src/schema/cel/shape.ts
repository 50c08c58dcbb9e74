import { getOwn } from '../../json/index.js';
import { memoize } from '../memo.js';
import { type Schema, valuesSchema } from '../schema.js';
import { escapeName, RESERVED_WORDS } from './names.js';
import { DYN, type Type, typeOf } from './types.js';

/** The largest request that the API server takes. It bounds whatever a schema leaves unbounded. */
export const MAX_REQUEST_BYTES = 3 * 1024 * 1024;

/** A schema as rules see it. */
export interface Shape {
  type: Type;
  /** The most items, entries or bytes that a value can have; 0 for objects, numbers and booleans. */
  maxSize: number;
  /** The length of the shortest JSON text of a value. */
  minBytes: number;
  /** The items of a list, or the values of a map. */
  element?: Shape;
  /** By the names that rules use. */
  fields?: ReadonlyMap<string, { property: string; shape: Shape }>;
}

/** The type, largest size and shortest text of the string formats that are not strings in a rule. */
const TYPED_FORMATS: Readonly<Record<string, Shape>> = {
  duration: { type: typeOf('duration'), maxSize: 32, minBytes: 3 },
  date: { type: typeOf('timestamp'), maxSize: 12, minBytes: 12 },
  'date-time': { type: typeOf('timestamp'), maxSize: 32, minBytes: 21 },
};

const SCALARS: Readonly<Record<string, Shape>> = {
  boolean: { type: typeOf('bool'), maxSize: 0, minBytes: 4 },
  integer: { type: typeOf('int'), maxSize: 0, minBytes: 1 },
  number: { type: typeOf('double'), maxSize: 0, minBytes: 1 },
};

/** The schema of a whole resource, as its rules see it: with apiVersion, kind, and of the metadata only the names. */
export const asResource = memoize((schema: Schema): Schema => {
  const { apiVersion, kind, metadata } = schema.properties ?? {};
  const text = { type: 'string' };
  const declared = [apiVersion, kind, metadata?.properties?.name, metadata?.properties?.generateName];
  if (schema.type !== 'object' || declared.every((field) => field?.type === 'string')) return schema;
  const names = { type: 'object', properties: { name: text, generateName: text } };
  const properties = { ...schema.properties, apiVersion: text, kind: text, metadata: names };
  return { ...schema, properties, 'x-kubernetes-embedded-resource': false };
});

export function asSeenByRules(schema: Schema): Schema {
  return schema['x-kubernetes-embedded-resource'] ? asResource(schema) : schema;
}

/** Undefined for a value without a type, and for a list or map of such values: rules cannot reach those. */
export const shapeOf: (schema: Schema) => Shape | undefined = memoize((declared: Schema) => {
  const schema = asSeenByRules(declared);
  if (schema['x-kubernetes-int-or-string']) return { type: DYN, maxSize: maxBytes(schema.maxLength, 4), minBytes: 1 };
  if (schema.type === 'string') return stringShape(schema);
  if (schema.type === 'array') return collectionShape('list', schema.items, schema.maxItems);
  if (schema.type !== 'object') return getOwn(SCALARS, schema.type ?? '');
  const values = valuesSchema(schema);
  return values ? collectionShape('map', values, schema.maxProperties) : objectShape(schema);
});

/** Reserved words need no escaping after a dot. */
export function fieldOf(shape: Shape | undefined, name: string): { property: string; shape: Shape } | undefined {
  return shape?.fields?.get(name) ?? (RESERVED_WORDS.includes(name) ? shape?.fields?.get(`__${name}__`) : undefined);
}

function maxBytes(maxLength: number | undefined, bytesPerCharacter: number): number {
  return maxLength === undefined ? MAX_REQUEST_BYTES - 2 : Math.max(0, maxLength) * bytesPerCharacter;
}

function stringShape({ format = '', maxLength, enum: allowed = [] }: Schema): Shape {
  if (format === 'byte') return { type: typeOf('bytes'), maxSize: maxBytes(maxLength, 1), minBytes: 2 };
  const names = allowed.filter((each) => typeof each === 'string');
  const longest = names.reduce((most, name) => Math.max(most, Buffer.byteLength(name)), 0);
  const maxSize = maxLength === undefined && allowed.length > 0 ? longest : maxBytes(maxLength, 4);
  return getOwn(TYPED_FORMATS, format) ?? { type: typeOf('string'), maxSize, minBytes: 2 };
}

function collectionShape(
  kind: 'list' | 'map',
  of: Schema | undefined,
  maxCount: number | undefined,
): Shape | undefined {
  const element = of && shapeOf(of);
  if (element === undefined) return undefined;
  const fitting = Math.floor((MAX_REQUEST_BYTES - 2) / (element.minBytes + (kind === 'list' ? 1 : 6)));
  const type = kind === 'list' ? typeOf(kind, element.type) : typeOf(kind, typeOf('string'), element.type);
  return { type, element, maxSize: Math.max(0, maxCount ?? fitting), minBytes: 2 };
}

function objectShape(schema: Schema): Shape {
  const fields = new Map<string, { property: string; shape: Shape }>();
  const required = new Set(schema.required);
  const object: Shape = { type: DYN, fields, maxSize: 0, minBytes: 2 };
  object.type = { kind: 'object', params: [], shape: object };
  for (const [property, child] of Object.entries(schema.properties ?? {})) {
    const [name, shape] = [escapeName(property), shapeOf(child)];
    if (shape === undefined) continue;
    if (name !== undefined) fields.set(name, { property, shape });
    if (required.has(property) && child.default === undefined) {
      object.minBytes += Buffer.byteLength(property) + shape.minBytes + 4;
    }
  }
  return object;
}
