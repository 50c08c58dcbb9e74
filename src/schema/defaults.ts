import { getOwn, isObject, type Json, type JsonObject, setOwn } from '../json/index.js';
import { assertShallow, Steps } from './limits.js';
import { memberSchema, type Schema } from './schema.js';

/**
 * Fills in defaults, for absent properties and for nulls where null is not allowed. The result shares what is unchanged
 * with `value` and its defaults with `schema`; it is `value` itself when there is nothing to fill in.
 * @throws LimitError
 */
export function applyDefaults(value: Json, schema: Schema, steps = new Steps()): Json {
  assertShallow(value);
  return fill(value, schema, steps);
}

function fill(given: Json, schema: Schema, steps: Steps): Json {
  // Defaults can multiply one another, and each value made here has to be copied and stored.
  steps.spend(4);
  const value = given === null && !schema.nullable ? (schema.default ?? null) : given;
  if (isObject(value)) return fillObject(value, schema, steps);
  const { items } = schema;
  if (!Array.isArray(value) || items === undefined) return value;
  const filled = value.map((item) => fill(item, items, steps));
  return filled.every((item, index) => item === value[index]) ? value : filled;
}

function fillObject(object: JsonObject, schema: Schema, steps: Steps): JsonObject {
  let result = object;
  const put = (key: string, value: Json): void => {
    if (result === object) result = { ...object };
    setOwn(result, key, value);
  };
  for (const [key, value] of Object.entries(object)) {
    const member = memberSchema(schema, key);
    if (member === undefined || value === undefined) continue;
    const filled = fill(value, member, steps);
    if (filled !== value) put(key, filled);
  }
  for (const [key, property] of Object.entries(schema.properties ?? {})) {
    steps.spend();
    const fallback = property.default ?? null;
    if (fallback !== null && getOwn(object, key) === undefined) put(key, fill(fallback, property, steps));
  }
  return result;
}
