import { toJSONSchema, type ZodType } from 'zod';
import { isObject, type Json, type JsonObject, setOwn } from '../json/index.js';

const PRESERVE = 'x-kubernetes-preserve-unknown-fields';
const COPIED =
  /^(description|title|default|example|enum|format|pattern|required|multipleOf|(min|max)(imum|Length|Items|Properties)|x-kubernetes-.*)$/;

/**
 * The structural OpenAPI schema of what a zod schema accepts.
 *
 * `.meta()` may set `x-kubernetes-*` keys, `format` and `default`. Loose objects, `z.unknown()` and unions of
 * different shapes keep unknown fields; a union of an integer and a string is int-or-string. A recursive schema is
 * unchecked from where it recurs, and refinements are not carried over.
 */
export function toStructuralSchema(schema: ZodType, name = 'schema'): JsonObject {
  let root: JsonObject;
  try {
    root = toJSONSchema(schema, { io: 'input', reused: 'inline', cycles: 'ref' }) as JsonObject;
  } catch (error) {
    throw new Error(`${name} cannot be written as an OpenAPI schema: ${(error as Error).message}`);
  }
  return new Converter(isObject(root.$defs) ? root.$defs : {}).convert(root, ['#']);
}

class Converter {
  constructor(private readonly definitions: JsonObject) {}

  /** `entered` holds the references above this node. */
  convert(node: Json | undefined, entered: readonly string[]): JsonObject {
    if (!isObject(node)) return { [PRESERVE]: true };
    const result = { ...this.shape(node, entered), ...constraints(node) };
    if (result.type === undefined && !result['x-kubernetes-int-or-string']) result[PRESERVE] = true;
    if (result['x-kubernetes-int-or-string']) {
      delete result[PRESERVE];
      delete result.type;
      result.anyOf = [{ type: 'integer' }, { type: 'string' }];
    }
    // No enum admits null on the server, not even one that lists it.
    if (result.nullable) delete result.enum;
    // The server refuses an explicit false, so it serves to turn a loose object's default off.
    if (result[PRESERVE] === false) delete result[PRESERVE];
    return result;
  }

  private shape(node: JsonObject, entered: readonly string[]): JsonObject {
    if (typeof node.$ref === 'string') {
      if (entered.includes(node.$ref)) return { [PRESERVE]: true };
      return this.convert(this.definitions[node.$ref.replace('#/$defs/', '')], [...entered, node.$ref]);
    }
    const choices = Array.isArray(node.type) ? node.type.map((type) => ({ type })) : (node.anyOf ?? node.oneOf);
    if (Array.isArray(choices)) return this.union(choices as JsonObject[], entered);
    if (Array.isArray(node.allOf) && node.type === undefined)
      return intersect(node.allOf.map((part) => this.convert(part, entered)));
    if (node.type === 'array')
      return { type: 'array', items: this.convert(node.prefixItems ? true : node.items, entered) };
    if (node.type === 'object') return this.object(node, entered);
    return node.type === undefined ? {} : { type: node.type };
  }

  private object({ properties, additionalProperties: rest }: JsonObject, entered: readonly string[]): JsonObject {
    const fields: JsonObject = {};
    for (const [name, field] of Object.entries(properties ?? {})) setOwn(fields, name, this.convert(field, entered));
    const hasFields = Object.keys(fields).length > 0;
    if (!hasFields && isObject(rest) && Object.keys(rest).length > 0) {
      return { type: 'object', additionalProperties: this.convert(rest, entered) };
    }
    return { type: 'object', ...(hasFields && { properties: fields }), ...(rest ? { [PRESERVE]: true } : {}) };
  }

  private union(choices: JsonObject[], entered: readonly string[]): JsonObject {
    const members = choices.filter(({ type }) => type !== 'null').map((choice) => this.convert(choice, entered));
    const nullable: JsonObject = members.length < choices.length ? { nullable: true } : {};
    if (members.length === 1) return { ...members[0], ...nullable };
    const types = [...new Set(members.map(({ type }) => String(type)))].sort();
    if (types.join() === 'integer,string') return { 'x-kubernetes-int-or-string': true, ...nullable };
    const [type = 'undefined'] = types;
    if (types.length > 1 || type === 'undefined' || type === 'array') return nullable;
    if (type === 'object') return { type, [PRESERVE]: true, ...nullable };
    const listed = members.every((member) => member.enum);
    return { type, ...(listed && { enum: members.flatMap((member) => member.enum as Json[]) }), ...nullable };
  }
}

function intersect(parts: JsonObject[]): JsonObject {
  const merged: JsonObject = Object.assign({}, ...parts);
  if (merged.properties) merged.properties = Object.assign({}, ...parts.map((part) => part.properties));
  if (merged.required) merged.required = [...new Set(parts.flatMap((part) => part.required ?? []))];
  return merged;
}

function constraints(node: JsonObject): JsonObject {
  const result = Object.fromEntries(Object.entries(node).filter(([key]) => COPIED.test(key)));
  if (node.const !== undefined) result.enum = [node.const];
  // zod bounds every integer by what JavaScript can hold, which says nothing about the field.
  if (result.minimum === Number.MIN_SAFE_INTEGER) delete result.minimum;
  if (result.maximum === Number.MAX_SAFE_INTEGER) delete result.maximum;
  if (typeof node.exclusiveMinimum === 'number')
    Object.assign(result, { minimum: node.exclusiveMinimum, exclusiveMinimum: true });
  if (typeof node.exclusiveMaximum === 'number')
    Object.assign(result, { maximum: node.exclusiveMaximum, exclusiveMaximum: true });
  // The server's regular expressions have no lookaround, and it checks date-time by itself.
  if (result.format === 'date-time' || /\(\?<?[=!]/.test(String(result.pattern))) delete result.pattern;
  return result;
}
