import { isObject, type Json } from '../json/index.js';
import { hasRules, RuleCheck } from './cel/rules.js';
import { KeywordCheck } from './keywords.js';
import { assertShallow, Steps } from './limits.js';
import type { Problem } from './problem.js';
import type { Schema } from './schema.js';

export interface ValidateOptions {
  /** The path of the value, put in front of the paths reported. */
  path?: string;
  /** The value before an update. Rules that mention `oldSelf` apply only where it has a counterpart. */
  oldValue?: Json;
  /** The value is a whole Kubernetes object, with apiVersion, kind and metadata. */
  resource?: boolean;
  /** False leaves out the CEL rules. */
  rules?: boolean;
  /** A limit on work, to share among several calls. */
  steps?: Steps;
}

/** Every way in which `value` breaks `schema`. Unknown fields are for `prune` to find. No message quotes the value. */
export function validate(value: Json, schema: Schema, options: ValidateOptions = {}): Problem[] {
  const { path = '', resource = false, oldValue, steps = new Steps() } = options;
  return steps.within(path, () => {
    assertShallow(value);
    const check = new KeywordCheck(steps);
    if (resource && isObject(value)) check.resource(value, path);
    check.value(value, schema, path);
    if (options.rules === false || !check.wellTyped || !hasRules(schema)) return check.problems;
    assertShallow(oldValue);
    const rules = new RuleCheck(steps);
    rules.value(value, oldValue, schema, path, resource);
    return [...check.problems, ...rules.problems];
  });
}
