import type { ClusterClass, ClusterClassPatch, JSONPatch } from '../../api/index.js';
import { inspectTemplate, type TemplateUsage } from '../../go-template/inspect.js';
import type { PatchApplied } from '../../topology/patches/trace.js';
import { splitPath } from '../input/field-paths.js';

/** One place in a class that reads variables. */
export interface Read extends TemplateUsage {
  patch: ClusterClassPatch;
  path: string;
  isCondition: boolean;
  /** The quoted strings of a template, which it may compare variables with. */
  literals: string[];
}

/** What an operation's `valueFrom` reads. Its template must be valid. */
export function usageOf({ variable, template }: NonNullable<JSONPatch['valueFrom']> = {}): TemplateUsage {
  if (template) return inspectTemplate(template);
  return { fields: variable ? [splitPath(variable)] : [], usesWholeRoot: false, functions: [], nondeterministic: [] };
}

/** The operation behind an event; undefined for an extension's. */
export function sourceOf({ spec }: ClusterClass, event: PatchApplied): JSONPatch | undefined {
  const { patch, definition = -1, jsonPatch = -1 } = event;
  return spec.patches?.[patch]?.definitions?.[definition]?.jsonPatches[jsonPatch];
}

export function* operationsOf(patch: ClusterClassPatch) {
  for (const [at, { selector, jsonPatches }] of (patch.definitions ?? []).entries()) {
    for (const [index, operation] of jsonPatches.entries()) {
      yield { selector, operation, path: `spec.patches[${patch.name}].definitions[${at}].jsonPatches[${index}]` };
    }
  }
}

function literalsIn(template = ''): string[] {
  const actions = template.split('{{').flatMap((text, at) => (at > 0 ? text.split('}}', 1) : []));
  return actions.flatMap((action) => [...action.matchAll(/"([^"\\]{0,80})"/g)].map(([, text]) => text as string));
}

/** Whether a patch may use the name of a group's template, or a random value. */
export function mayVaryByPass(clusterClass: ClusterClass): boolean {
  if (clusterClass.spec.patches?.some(({ external }) => external)) return true;
  const holdsNames = ([root, group, field]: readonly string[]): boolean =>
    root === 'builtin' &&
    group !== 'cluster' &&
    [undefined, 'bootstrap', 'infrastructureRef', 'machineTemplate'].includes(field);
  return readsOf(clusterClass).some(
    ({ usesWholeRoot, nondeterministic, fields }) =>
      usesWholeRoot || nondeterministic.length > 0 || fields.some(holdsNames),
  );
}

export function readsOf({ spec }: ClusterClass): Read[] {
  return (spec.patches ?? []).flatMap((patch) => {
    const read = (path: string, source: JSONPatch['valueFrom'], isCondition: boolean): Read[] =>
      source ? [{ ...usageOf(source), patch, path, isCondition, literals: literalsIn(source.template) }] : [];
    const condition = patch.enabledIf ? { template: patch.enabledIf } : undefined;
    return [
      ...read(`spec.patches[${patch.name}].enabledIf`, condition, true),
      ...[...operationsOf(patch)].flatMap(({ operation, path }) =>
        read(`${path}.valueFrom`, operation.op === 'remove' ? undefined : operation.valueFrom, false),
      ),
    ];
  });
}
