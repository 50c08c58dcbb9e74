import type { Json } from '../json/index.js';
import { applyDefaults } from './defaults.js';
import { withinLimits } from './limits.js';
import type { Problem } from './problem.js';
import { prune } from './prune.js';
import type { Schema } from './schema.js';
import { validate } from './validate.js';

/**
 * What the API server makes of a new custom resource, given the `openAPIV3Schema` of its CRD: the object pruned and
 * defaulted, the unknown fields that it would drop, and the reasons for which it would refuse.
 */
export function admitResource<T extends object>(
  object: T,
  schema: Schema,
): { object: T; pruned: Problem[]; problems: Problem[] } {
  let stored = object as Json;
  let pruned: Problem[] = [];
  const problems = withinLimits('', () => {
    ({ value: stored, pruned } = prune(stored, schema, { resource: true, dropNulls: true }));
    stored = applyDefaults(stored, schema);
    return validate(stored, schema, { resource: true });
  });
  return { object: stored as T, pruned, problems };
}
