import type { ClusterClassPatch, JSONPatch, PatchSelector } from '../../api/index.js';
import type { Json, JsonObject } from '../../json/index.js';
import type { KubeObject } from '../../kube/object.js';
import { readGoYaml } from '../../yaml/index.js';
import { TopologyError, within } from '../error.js';
import { describe } from '../objects.js';
import { CONTROL_PLANE, INFRASTRUCTURE } from '../roles.js';
import { accept, type Item } from './items.js';
import { applyOperation, type Operation } from './json-patch.js';
import { render } from './render.js';
import type { PatchObserver } from './trace.js';
import { lookUp, type Scope } from './variables.js';

export interface InlineOptions {
  observer?: PatchObserver;
  /** Awaited before each Go template, so that the caller can attend to other work or give up. */
  pause?(): Promise<void> | undefined;
}

export function matchesClassName(pattern: string, name: string): boolean {
  if (pattern.startsWith('*') && name.endsWith(pattern.slice(1))) return true;
  return pattern.endsWith('*') ? name.startsWith(pattern.slice(0, -1)) : pattern === name;
}

function selects({ apiVersion, kind, matchResources: match }: PatchSelector, { template, group }: Item): boolean {
  if (template.apiVersion !== apiVersion || template.kind !== kind) return false;
  if (group.role === INFRASTRUCTURE) return match.infrastructureCluster === true;
  if (group.role === CONTROL_PLANE) return match.controlPlane === true;
  const { worker } = group;
  return (
    !!worker && !!match[worker.workerKind.selector]?.names?.some((name) => matchesClassName(name, worker.className))
  );
}

function isEnabled(patch: ClusterClassPatch, variables: JsonObject): boolean {
  try {
    return !patch.enabledIf || readGoYaml(render(patch, patch.enabledIf, variables)) === true;
  } catch (error) {
    throw within('enabledIf', error);
  }
}

function valueFor(jsonPatch: JSONPatch, variables: JsonObject, made: { rendered?: string }): Json {
  const { value, valueFrom } = jsonPatch;
  const sources = [value ?? undefined, valueFrom?.variable || undefined, valueFrom?.template || undefined];
  if (sources.filter((source) => source !== undefined).length !== 1) {
    throw new TopologyError('it needs exactly one of value, valueFrom.variable and valueFrom.template');
  }
  if (valueFrom?.variable) return lookUp(variables, valueFrom.variable);
  if (!valueFrom?.template) return value as Json;
  made.rendered = render(jsonPatch, valueFrom.template, variables);
  return readGoYaml(made.rendered);
}

async function patchItem(
  patch: ClusterClassPatch,
  index: number,
  item: Item,
  scope: Scope,
  { observer, pause }: InlineOptions,
): Promise<void> {
  const definitions = patch.definitions ?? [];
  const variables = scope.merged(item.group);
  const step = { patch: index, role: item.piece.role, variables };
  if (patch.enabledIf) await pause?.();
  if (!isEnabled(patch, variables)) {
    observer?.see({ type: 'disabled', ...step });
    return;
  }

  for (const [definition, { selector, jsonPatches }] of definitions.entries()) {
    if (!selects(selector, item)) continue;
    let document = item.template;
    for (const [jsonPatch, source] of jsonPatches.entries()) {
      if (source.valueFrom?.template) await pause?.();
      const before = document;
      const operation: Operation = { op: source.op, path: source.path };
      const made: { rendered?: string; error?: Error } = {};
      try {
        if (source.op !== 'remove') operation.value = valueFor(source, variables, made);
        document = applyOperation(document as unknown as Json, operation) as unknown as KubeObject;
      } catch (error) {
        made.error = within(
          `definitions[${definition}].jsonPatches[${jsonPatch}] (${source.op} ${source.path})`,
          error,
        );
      }
      observer?.see({ type: 'applied', ...step, definition, jsonPatch, operation, before, after: document, ...made });
      if (made.error && !observer?.keepGoing) throw made.error;
    }
    item.template = accept(item, document as unknown as Json);
  }
}

export async function applyInline(
  patch: ClusterClassPatch,
  index: number,
  items: Item[],
  scope: Scope,
  options: InlineOptions,
): Promise<void> {
  for (const item of items.filter((each) => patch.definitions?.some(({ selector }) => selects(selector, each)))) {
    try {
      await patchItem(patch, index, item, scope, options);
    } catch (error) {
      throw within(`${describe(item.template)} for ${item.group.role}`, error);
    }
  }
}
