import type { Cluster, ClusterClass } from '../../api/index.js';
import { annotations, kinds } from '../../api/names.js';
import { clone } from '../../json/index.js';
import type { KubeObject } from '../../kube/object.js';
import { INTENT, ORIGIN } from '../bookkeeping.js';
import { decide } from '../decide.js';
import type { Decision } from '../decision.js';
import { messageOf, TopologyError } from '../error.js';
import { classRefOf, without } from '../objects.js';
import type { PatchApplied, PatchObserver } from '../patches/trace.js';
import { CONTROL_PLANE, CONTROL_PLANE_MACHINES, type Role } from '../roles.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import type { ObjectSource } from '../snapshot/source.js';
import { admitProviderObject } from './admit.js';
import { problemsOf, RenderError, refusal } from './problems.js';
import { stableNames } from './stable.js';
import type { Workspace } from './workspace.js';

export interface Rendering {
  /** As it is after its first pass, and as that pass was decided. */
  cluster: Cluster;
  decision: Decision & { snapshot: Snapshot };
  /** As they are stored, each holder before what it refers to. */
  objects: Map<Role, KubeObject>;
}

/** A preview shows what happens once the Cluster runs. */
export function unpaused(cluster: Cluster): Cluster {
  const { paused: _paused, ...spec } = cluster.spec;
  const marks = without(cluster.metadata.annotations, (key) => key === annotations.paused);
  return { ...cluster, metadata: { ...cluster.metadata, annotations: marks }, spec };
}

export function patchPath(clusterClass: ClusterClass, step: Pick<PatchApplied, 'patch' | 'definition' | 'jsonPatch'>) {
  const patch = `spec.patches[${clusterClass.spec.patches?.[step.patch]?.name}]`;
  return step.jsonPatch === undefined
    ? patch
    : `${patch}.definitions[${step.definition}].jsonPatches[${step.jsonPatch}]`;
}

/** Lays a failed decision at the patch that caused it, or else at the Cluster. */
export async function failureOf(error: Error, cluster: Cluster, source: ObjectSource): Promise<RenderError> {
  if (error instanceof RenderError) return error;
  if (!error.message.startsWith('patch ')) return refusal(cluster, '', error.message);
  const clusterClass = (await source.get({ ...kinds.clusterClass, ...classRefOf(cluster) })) as ClusterClass;
  const patch = clusterClass?.spec.patches?.find(({ name }) =>
    error.message.startsWith(`patch ${JSON.stringify(name)}: `),
  );
  if (!patch) return refusal(cluster, '', error.message);
  const cause = messageOf(error.cause);
  const [, holder, field, reason] =
    /^(.*?): (enabledIf|definitions\[\d+\]\.jsonPatches\[\d+\]):? (.*)$/s.exec(patch.external ? '' : cause) ?? [];
  const path = `spec.patches[${patch.name}]${field ? `.${field}` : ''}`;
  return refusal(clusterClass, path, field ? `${reason}, in ${holder}` : cause);
}

function warnOfGuessedContract({ blueprint }: Snapshot, controlPlane: KubeObject, workspace: Workspace): void {
  const matters = blueprint.templates.has(CONTROL_PLANE_MACHINES) && controlPlane.kind !== 'KubeadmControlPlane';
  if (!matters || workspace.catalog.knownContractOf(controlPlane)) return;
  const message = `without its CRD, ${controlPlane.kind} is taken to follow the ${blueprint.contract} contract`;
  workspace.warn(problemsOf(blueprint.clusterClass, [{ path: 'spec.controlPlane.templateRef', message }]));
}

/** Everything that the first pass over an admitted Cluster creates. Throws RenderError. */
export async function renderCluster(
  admitted: Cluster,
  workspace: Workspace,
  { observer, validates = true }: { observer?: PatchObserver; validates?: boolean } = {},
): Promise<Rendering> {
  const { catalog, warn } = workspace;
  const decision = await decide(unpaused(admitted), {
    source: workspace,
    extensions: workspace.extensions,
    names: stableNames(admitted),
    observer,
    dryRun: () => Promise.reject(new TopologyError('a new Cluster has nothing to compare with')),
  });
  const { snapshot, changes } = decision;
  const error = decision.error ?? changes.find((change) => change.error)?.error;
  if (error || !snapshot) throw await failureOf(error as Error, admitted, workspace);

  const objects = new Map<Role, KubeObject>();
  for (const { role, actions } of changes) {
    for (const action of actions.toSorted((a, b) => Number(b.role === role) - Number(a.role === role))) {
      if (action.type !== 'create') continue;
      objects.set(
        action.role,
        validates ? admitProviderObject(action.object, catalog, warn) : catalog.stored(action.object),
      );
    }
  }
  warnOfGuessedContract(snapshot, objects.get(CONTROL_PLANE) as KubeObject, workspace);
  const { metadata, spec } = decision.cluster;
  const marks = { ...admitted.metadata.annotations, ...metadata.annotations };
  const cluster = { ...admitted, metadata: { ...metadata, annotations: marks }, spec: { ...admitted.spec, ...spec } };
  return { cluster, decision: { ...decision, snapshot }, objects };
}

const BOOKKEEPING: readonly string[] = [
  INTENT,
  ORIGIN,
  annotations.pendingHooks,
  annotations.upgradeStep,
  annotations.dryRun,
  annotations.conversionData,
  annotations.lastAppliedConfiguration,
];

/** An object without what only a live cluster has: owners, finalizers, status and the controller's own notes. */
export function presentable<T extends KubeObject>({ apiVersion, kind, metadata, spec }: T): T {
  const { name, namespace, labels } = metadata;
  const marks = without(metadata.annotations, (key) => BOOKKEEPING.includes(key));
  return clone({ apiVersion, kind, metadata: { name, namespace, labels, annotations: marks }, spec }) as T;
}
