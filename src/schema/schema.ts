import { getOwn, type Json } from '../json/index.js';

export interface ValidationRule {
  rule: string;
  message?: string;
  messageExpression?: string;
  reason?: string;
  fieldPath?: string;
  optionalOldSelf?: boolean;
}

/** A Kubernetes structural schema. What is compiled from one is cached by identity, so never change one after use. */
export interface Schema {
  type?: string;
  description?: string;
  nullable?: boolean;
  default?: Json;
  example?: Json;
  enum?: Json[];
  format?: string;
  pattern?: string;
  minLength?: number;
  maxLength?: number;
  minimum?: number;
  maximum?: number;
  exclusiveMinimum?: boolean;
  exclusiveMaximum?: boolean;
  multipleOf?: number;
  items?: Schema;
  minItems?: number;
  maxItems?: number;
  uniqueItems?: boolean;
  properties?: Record<string, Schema>;
  additionalProperties?: Schema | boolean;
  required?: string[];
  minProperties?: number;
  maxProperties?: number;
  allOf?: Schema[];
  anyOf?: Schema[];
  oneOf?: Schema[];
  not?: Schema;
  'x-kubernetes-int-or-string'?: boolean;
  'x-kubernetes-preserve-unknown-fields'?: boolean;
  'x-kubernetes-embedded-resource'?: boolean;
  'x-kubernetes-list-type'?: string;
  'x-kubernetes-list-map-keys'?: string[];
  'x-kubernetes-validations'?: ValidationRule[];
}

/** The fields of a resource that Kubernetes describes itself, whatever the schema says. */
export const RESOURCE_FIELDS: readonly string[] = ['apiVersion', 'kind', 'metadata'];

const ANYTHING: Schema = Object.freeze({ 'x-kubernetes-preserve-unknown-fields': true });

/** The schema of a map's values. */
export function valuesSchema({ additionalProperties }: Schema): Schema | undefined {
  return typeof additionalProperties === 'object' ? additionalProperties : undefined;
}

export function memberSchema(schema: Schema, key: string): Schema | undefined {
  return getOwn(schema.properties, key) ?? valuesSchema(schema);
}

/** The path of a member: `path.key` for a declared property, `path[key]` for an entry of a map. */
export function memberPath(path: string, schema: Schema | undefined, key: string): string {
  const shown = key.length > 256 ? `${key.slice(0, 256)}…` : key;
  const isEntry = schema?.additionalProperties !== undefined && getOwn(schema.properties, key) === undefined;
  if (isEntry || !/^[\w$-]+$/.test(key)) return `${path}[${JSON.stringify(shown).slice(1, -1)}]`;
  return path === '' ? shown : `${path}.${shown}`;
}

/** The schemas of a value's members and items, each with its path below `path`. */
export function childSchemas(schema: Schema, path: string): [Schema, string][] {
  const children = Object.entries(schema.properties ?? {}).map(([key, child]): [Schema, string] => [
    child,
    `${path}.properties[${key}]`,
  ]);
  const values = valuesSchema(schema);
  if (values) children.push([values, `${path}.additionalProperties`]);
  if (schema.items) children.push([schema.items, `${path}.items`]);
  return children;
}

/** The schemas under allOf, anyOf, oneOf and not, each with its path below `path`. */
export function branchSchemas(schema: Schema, path: string): [Schema, string][] {
  const branches = (['allOf', 'anyOf', 'oneOf'] as const).flatMap((keyword) =>
    (schema[keyword] ?? []).map((branch, index): [Schema, string] => [branch, `${path}.${keyword}[${index}]`]),
  );
  return schema.not ? [...branches, [schema.not, `${path}.not`]] : branches;
}

/**
 * The schema of the field at `path`, or undefined where no such field can exist. Below a free-form field it is a
 * schema that preserves unknown fields. A list item is addressed by an index or by `-`.
 */
export function schemaAt(schema: Schema, path: readonly (string | number)[]): Schema | undefined {
  let current: Schema | undefined = schema;
  for (const step of path) {
    if (current === undefined) return undefined;
    current = stepInto(current, String(step));
  }
  return current;
}

function stepInto(schema: Schema, key: string): Schema | undefined {
  const open = schema['x-kubernetes-preserve-unknown-fields'] === true;
  if (schema.type === 'array') {
    if (!/^(-|-?\d+)$/.test(key)) return undefined;
    return open ? { ...schema.items, ...ANYTHING } : schema.items;
  }
  if (schema['x-kubernetes-embedded-resource'] && RESOURCE_FIELDS.includes(key)) {
    return key === 'metadata' ? ANYTHING : { type: 'string' };
  }
  return memberSchema(schema, key) ?? (open || schema.additionalProperties === true ? ANYTHING : undefined);
}
