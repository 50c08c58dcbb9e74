import { isObject, type Json } from '../json/index.js';
import { KeywordCheck } from './keywords.js';
import { assertShallow, Steps, withinLimits } from './limits.js';
import type { Problem } from './problem.js';
import type { Schema } from './schema.js';

export interface ValidateOptions {
  /** The path of the value, put in front of the paths reported. */
  path?: string;
  /** The value before an update. Rules that mention `oldSelf` apply only where it has a counterpart. */
  oldValue?: Json;
  /** The value is a whole Kubernetes object, with apiVersion, kind and metadata. */
  resource?: boolean;
}

/** Every way in which `value` breaks `schema`. Unknown fields are for `prune` to find. No message quotes the value. */
export function validate(value: Json, schema: Schema, options: ValidateOptions = {}): Problem[] {
  const { path = '', resource = false } = options;
  return withinLimits(path, () => {
    assertShallow(value);
    const check = new KeywordCheck(new Steps());
    if (resource && isObject(value)) check.resource(value, path);
    check.value(value, schema, path);
    return check.problems;
  });
}
