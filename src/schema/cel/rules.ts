import { getOwn, isObject, type Json } from '../../json/index.js';
import { listMapKey } from '../keywords.js';
import type { Steps } from '../limits.js';
import { memoize } from '../memo.js';
import type { Problem } from '../problem.js';
import { childSchemas, memberPath, memberSchema, type Schema, type ValidationRule } from '../schema.js';
import { toValue } from './data.js';
import { EvaluationError } from './errors.js';
import { followFieldPath } from './field-path.js';
import { CostError } from './meter.js';
import { compile, type Program } from './program.js';
import { asResource, type Shape, shapeOf } from './shape.js';
import { optional, type Value } from './values.js';

/** Kubernetes' limit on all the rules that run on one variable or resource. */
const MAX_TOTAL_COST = 10_000_000;
const MAX_MESSAGE_BYTES = 5 * 1024;

type Outcome = Value | EvaluationError | CostError;

const VERDICTS: Readonly<Record<string, string>> = {
  FieldValueRequired: 'is required by the rule',
  FieldValueForbidden: 'is forbidden by the rule',
  FieldValueDuplicate: 'is a duplicate by the rule',
};

export const hasRules: (schema: Schema) => boolean = memoize(
  (schema: Schema) =>
    Boolean(schema['x-kubernetes-validations']?.length) || childSchemas(schema, '').some(([child]) => hasRules(child)),
);

const programsOf = memoize((_: Schema) => new Map<string, Program | string>());

/** A rule's test or its message, compiled once for each schema; or the reason why it does not compile. */
export function programFor(
  rule: ValidationRule,
  part: 'rule' | 'messageExpression',
  schema: Schema,
  steps: Steps,
): Program | string {
  const { [part]: source = '', optionalOldSelf = false } = rule;
  const key = `${part} ${optionalOldSelf} ${source}`;
  const programs = programsOf(schema);
  const result = part === 'rule' ? 'bool' : 'string';
  const program =
    programs.get(key) ?? compile({ source, self: shapeOf(schema) as Shape, result, optionalOldSelf }, steps);
  programs.set(key, program);
  return program;
}

/** Runs the `x-kubernetes-validations` of a schema on a value that has the schema's types. */
export class RuleCheck {
  readonly problems: Problem[] = [];
  readonly #steps: Steps;
  #costLeft = MAX_TOTAL_COST;

  constructor(steps: Steps) {
    this.#steps = steps;
  }

  /** `isResource` shows the rules at this level apiVersion, kind and the names in the metadata. */
  value(value: Json, old: Json | undefined, schema: Schema, path: string, isResource = false): void {
    if (value === null || this.#costLeft < 0 || !hasRules(schema) || shapeOf(schema) === undefined) return;
    for (const rule of schema['x-kubernetes-validations'] ?? []) {
      if (this.#costLeft >= 0)
        this.#rule(rule, value, old ?? undefined, isResource ? asResource(schema) : schema, path);
    }
    if (isObject(value)) {
      for (const [key, member] of Object.entries(value)) {
        const child = memberSchema(schema, key);
        const before = isObject(old) ? getOwn(old, key) : undefined;
        if (child) this.value(member ?? null, before, child, memberPath(path, schema, key));
      }
    } else if (Array.isArray(value) && schema.items) {
      // Only the items of a list of type `map` have counterparts.
      const keyed = schema['x-kubernetes-list-type'] === 'map' && Array.isArray(old) ? old : [];
      const before = new Map(keyed.map((item) => [listMapKey(item, schema), item]));
      for (const [index, item] of value.entries()) {
        this.value(
          item,
          before.size > 0 ? before.get(listMapKey(item, schema)) : undefined,
          schema.items,
          `${path}[${index}]`,
        );
      }
    }
  }

  #rule(rule: ValidationRule, value: Json, old: Json | undefined, schema: Schema, path: string): void {
    const shown = (rule.rule ?? '').trim().replace(/\s+/g, ' ').slice(0, 500);
    const program = programFor(rule, 'rule', schema, this.#steps);
    if (typeof program === 'string') {
      this.problems.push({
        path,
        message: `cannot be checked by the rule ${shown}, which does not compile: ${program}`,
      });
      return;
    }
    if (program.usesOldSelf && old === undefined && !rule.optionalOldSelf) return;
    const run = (compiled: Program): Outcome => this.#run(compiled, rule, value, old, schema);
    const outcome = run(program);
    if (this.#costLeft < 0) {
      const cause =
        outcome instanceof CostError ? outcome.message : `the rules cost more than ${MAX_TOTAL_COST} units in all`;
      this.problems.push({ path, message: `is too costly to check by the rule ${shown}: ${cause}` });
    } else if (outcome instanceof EvaluationError) {
      this.problems.push({
        path,
        message: `${rule.message?.trim() || `must satisfy the rule ${shown}`}: ${outcome.message}`,
      });
    } else if (outcome !== true) {
      const composer = rule.messageExpression ? programFor(rule, 'messageExpression', schema, this.#steps) : '';
      const composed = typeof composer === 'string' ? undefined : usableMessage(run(composer));
      const standard = `${getOwn(VERDICTS, rule.reason ?? '') ?? 'must satisfy the rule'} ${shown}`;
      const target = followFieldPath(rule.fieldPath ?? '', schema, path);
      this.problems.push({
        path: 'path' in target ? target.path : path,
        message: composed || rule.message?.trim() || standard,
      });
    }
  }

  #run(program: Program, rule: ValidationRule, value: Json, old: Json | undefined, schema: Schema): Outcome {
    try {
      const variables = new Map([['self', toValue(value, schema, this.#steps)]]);
      const before = program.usesOldSelf && old !== undefined ? toValue(old, schema, this.#steps) : undefined;
      const oldSelf = rule.optionalOldSelf ? optional(before) : before;
      if (oldSelf !== undefined) variables.set('oldSelf', oldSelf);
      return program.run(variables, this.#steps, (cost) => {
        this.#costLeft -= cost;
      });
    } catch (error) {
      if (error instanceof CostError) this.#costLeft = -1;
      else if (!(error instanceof EvaluationError)) throw error;
      return error;
    }
  }
}

/** Kubernetes falls back on `message` when an expression fails or gives anything but one line of modest length. */
function usableMessage(outcome: Outcome): string | undefined {
  const text = typeof outcome === 'string' ? outcome.trim() : '';
  return text.includes('\n') || Buffer.byteLength(text) > MAX_MESSAGE_BYTES ? undefined : text;
}
