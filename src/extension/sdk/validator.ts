import type { Builtins, HookInput } from '../../api/hooks/index.js';
import { getAt, isObject, type JsonObject } from '../../json/index.js';
import { listProblems } from '../problems.js';
import { type CallContext, failureMessage, type HookHandler } from './handler.js';
import { builtinsOf, describePlace, placeOf, type TemplatePlace, type Worker } from './templates.js';
import { parseVariables, type VariableSchemas, type VariableValues } from './variables.js';

export interface PatchedTemplate<Schemas extends VariableSchemas> extends TemplatePlace {
  /** The template after every patch. */
  object: Readonly<JsonObject>;
  /** Its `spec.template.spec`. */
  spec: Readonly<JsonObject>;
  /** The cluster's values, or this template's overrides of them. */
  variables: VariableValues<Schemas>;
}

export interface ValidatorContext<Schemas extends VariableSchemas> extends CallContext {
  /** The builtins of the cluster and of its control plane. */
  builtin: Builtins;
  variables: VariableValues<Schemas>;
  templates: PatchedTemplate<Schemas>[];
  /** Each MachineDeployment and MachinePool once. */
  workers: Worker[];
  /** Refuses the topology. The reply lists every reason given. */
  refuse(reason: string): void;
}

/** Made by `validator`. */
export interface Validator {
  readonly apply: (
    request: HookInput<'ValidateTopology'>,
    context: CallContext & { refuse(reason: string): void },
  ) => unknown;
}

/** A rule over a cluster's whole topology. */
export function validator<Schemas extends VariableSchemas = Record<never, never>>(
  { variables: schemas }: { variables?: Schemas },
  validate: (context: ValidatorContext<Schemas>) => void | Promise<void>,
): Validator {
  return {
    apply({ items, variables: shared = [] }, context) {
      const variables = parseVariables(schemas, shared);
      const templates = items.map((item) => {
        const place = placeOf(item, shared);
        const spec = getAt(item.object, ['spec', 'template', 'spec']);
        try {
          const own = parseVariables(schemas, [...shared, ...(item.variables ?? [])]);
          return {
            ...place,
            object: item.object as object as JsonObject,
            spec: isObject(spec) ? spec : {},
            variables: own,
          };
        } catch (error) {
          throw new Error(`${describePlace(place)}: ${failureMessage(error)}`, { cause: error });
        }
      });
      // Cluster API sends workers in a random order, which would make a refusal's text differ between retries.
      templates.sort((left, right) => sortKey(left).localeCompare(sortKey(right), 'en'));
      const builtin = templates.find(({ role }) => role === 'controlPlane')?.builtin ?? builtinsOf(shared);
      const workers = templates.flatMap(({ role, worker }) => (worker && role === 'workerMachine' ? [worker] : []));
      return validate({ ...context, builtin, variables, templates, workers });
    },
  };
}

function sortKey({ worker }: TemplatePlace): string {
  return worker ? `${worker.kind} ${worker.topologyName}` : '';
}

export function validationHandler(validators: readonly Validator[]): HookHandler<'ValidateTopology'> {
  return async (request, call) => {
    const reasons = new Set<string>();
    for (const { apply } of validators) await apply(request, { ...call, refuse: (reason) => void reasons.add(reason) });
    return reasons.size === 0 ? {} : { status: 'Failure', message: listProblems([...reasons]) };
  };
}
