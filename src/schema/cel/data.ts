import { canonicalJson, getOwn, isObject, type Json, type JsonObject } from '../../json/index.js';
import { parseDate, parseLooseDuration, parseTimestamp } from '../formats/time.js';
import type { Steps } from '../limits.js';
import { once } from '../memo.js';
import { typeFault } from '../scalars.js';
import { memberSchema, type Schema, valuesSchema } from '../schema.js';
import { fail } from './errors.js';
import { escapeName } from './names.js';
import { asSeenByRules, fieldOf, shapeOf } from './shape.js';
import { duration, type List, type MapValue, type Value } from './values.js';

/** JSON as a rule sees it, by its schema. The members of an object are converted when first read. */
export function toValue(json: Json, schema: Schema, steps: Steps): Value {
  steps.spend(0.25);
  // An old value may date from before a change of the schema.
  if (json !== null && typeFault(json, schema)) return fail('a value does not have the type of its schema');
  if (typeof json === 'number') return schema.type !== 'number' && Number.isInteger(json) ? BigInt(json) : json;
  if (typeof json === 'string') {
    steps.spend(schema.format ? json.length >> 4 : 0);
    return schema.type === 'string' ? fromString(json, schema.format) : json;
  }
  if (isObject(json)) return toMap(json, asSeenByRules(schema), steps);
  if (!Array.isArray(json)) return json;
  const list: List = json.map((item) => toValue(item, schema.items ?? {}, steps));
  list.isData = true;
  if (['set', 'map'].includes(schema['x-kubernetes-list-type'] ?? '')) {
    list.keyFields = (schema['x-kubernetes-list-map-keys'] ?? []).map((key) => escapeName(key) ?? key);
  }
  return list;
}

function fromString(text: string, format: string | undefined): Value {
  const invalid = (): never => fail(`a string is not in the format ${format}`);
  switch (format) {
    case 'duration':
      return duration(parseLooseDuration(text) ?? invalid());
    case 'date':
      return { kind: 'timestamp', value: parseDate(text) ?? invalid(), offset: 0n };
    case 'date-time': {
      const { nanos, offset } = parseTimestamp(text) ?? invalid();
      return { kind: 'timestamp', value: nanos, offset };
    }
    case 'byte':
      // Kubernetes validates with the standard alphabet, but decodes with the one for URLs.
      return /[+/]/.test(text) ? invalid() : Buffer.from(text, 'base64url');
    default:
      return text;
  }
}

function toMap(object: JsonObject, schema: Schema, steps: Steps): MapValue {
  const isMap = valuesSchema(schema) !== undefined;
  const shape = shapeOf(schema);
  const converted = new Map<string, Value>();
  const present = Object.keys(object).filter((key) => object[key] !== undefined);
  steps.spend(present.length / 16);
  const nameOf = (property: string): string | undefined => {
    const name = escapeName(property);
    return name !== undefined && object[property] !== null && shape?.fields?.has(name) ? name : undefined;
  };
  const hidden = once(() => {
    const text = canonicalJson(Object.fromEntries(Object.entries(object).filter(([key]) => nameOf(key) === undefined)));
    steps.spend(text.length >> 2);
    return { text };
  });
  return {
    kind: 'map',
    size: present.length,
    isData: true,
    keys: once(() => (isMap ? present.sort() : present.flatMap((property) => nameOf(property) ?? []))),
    hidden: isMap ? undefined : () => hidden().text,
    get(key) {
      const property = typeof key === 'string' && (isMap ? key : fieldOf(shape, key)?.property);
      if (typeof property !== 'string') return undefined;
      const member = getOwn(object, property);
      if (member === undefined || (member === null && !isMap)) return undefined;
      if (!converted.has(property))
        converted.set(property, toValue(member, memberSchema(schema, property) ?? {}, steps));
      return converted.get(property);
    },
  };
}
