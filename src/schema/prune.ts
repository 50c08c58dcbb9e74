import { isObject, type Json, type JsonObject, setOwn } from '../json/index.js';
import { assertShallow } from './limits.js';
import { METADATA_SCHEMA } from './metadata.js';
import { type Problem, suggest } from './problem.js';
import { memberPath, memberSchema, RESOURCE_FIELDS, type Schema } from './schema.js';

export interface PruneOptions {
  /** The path of the value, put in front of the paths reported. */
  path?: string;
  /** The value is a whole Kubernetes object, so it keeps apiVersion, kind and metadata. */
  resource?: boolean;
  /** Also drop, without a report, the nulls that are not allowed and have no default, as the API server does. */
  dropNulls?: boolean;
}

/** Suggestions are costly to find, and of little use in a long list. */
const MAX_SUGGESTIONS = 50;

/**
 * A copy of `value` without the fields that `schema` does not declare, and a report of each.
 * @throws LimitError
 */
export function prune(value: Json, schema: Schema, options: PruneOptions = {}): { value: Json; pruned: Problem[] } {
  assertShallow(value);
  const pruned: Problem[] = [];

  // `open` carries x-kubernetes-preserve-unknown-fields from a list to its items; a declared property ends it.
  const visit = (node: Json, declared: Schema, path: string, inherited = false): Json => {
    const open = inherited || declared['x-kubernetes-preserve-unknown-fields'] === true;
    if (Array.isArray(node)) return node.map((item, at) => visit(item, declared.items ?? {}, `${path}[${at}]`, open));
    if (!isObject(node)) return node;
    const kept: JsonObject = {};
    for (const [key, member] of Object.entries(node)) {
      const child = keptAs(declared, key);
      if (member === undefined || (member === null && options.dropNulls && dropsNull(memberSchema(declared, key)))) {
        continue;
      }
      if (child) setOwn(kept, key, visit(member, child, memberPath(path, declared, key)));
      else if (open) setOwn(kept, key, member);
      else {
        const hint = pruned.length < MAX_SUGGESTIONS ? suggest(key, Object.keys(declared.properties ?? {})) : '';
        pruned.push({ path: memberPath(path, declared, key), message: `is not a field of the schema${hint}` });
      }
    }
    return kept;
  };

  const root = options.resource ? { ...schema, 'x-kubernetes-embedded-resource': true } : schema;
  return { value: visit(value, root, options.path ?? ''), pruned };
}

function keptAs(schema: Schema, key: string): Schema | undefined {
  if (schema['x-kubernetes-embedded-resource'] && RESOURCE_FIELDS.includes(key)) {
    return key === 'metadata' ? METADATA_SCHEMA : {};
  }
  return memberSchema(schema, key) ?? (schema.additionalProperties === undefined ? undefined : {});
}

function dropsNull(schema: Schema | undefined): boolean {
  return schema !== undefined && !schema.nullable && (schema.default ?? null) === null;
}
