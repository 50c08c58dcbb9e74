import type { Cluster } from '../api/index.js';
import { createMergePatch, type JsonObject } from '../json/index.js';
import { FIRST_WORKERS_MISSING } from './bookkeeping.js';
import type { GroupChange } from './changes/action.js';
import type { Outcome } from './condition.js';
import type { Group } from './desired/group.js';
import type { Block } from './lifecycle.js';
import { CONTROL_PLANE, INFRASTRUCTURE, type Role } from './roles.js';
import type { Snapshot } from './snapshot/snapshot.js';
import type { UpgradePlan } from './upgrade/plan.js';

/** What one pass over a Cluster is to do, as plain data. */
export interface Decision {
  /** The Cluster as it is once everything is done, apart from its status. */
  cluster: Cluster;
  /** Every group as the topology wants it, patched, under the names that exist or that new objects get. */
  desired: Group[];
  /** In order: leftovers, the infrastructure cluster, the control plane, then the workers, which are independent. */
  changes: GroupChange[];
  /** The condition if every action succeeds; undefined to leave it as it is. */
  outcome?: Outcome;
  /** Set if the topology could not be worked out. There are no changes then. */
  error?: Error;
  snapshot?: Snapshot;
  upgradePlan?: UpgradePlan;
  blocks: Block[];
  /**
   * The changes themselves call for another pass: `now` as the next step depends on them, `later` as only the name of
   * a replaced template, which is a builtin variable, has changed.
   */
  again?: 'now' | 'later';
  /** For what cannot be watched: a hook's answer, or Nodes of the workload cluster. */
  recheckAfterSeconds?: number;
  /** A rollout waits for the control plane or the workers, so any change in their status calls for a pass. */
  followsProgress?: boolean;
}

function patchBetween(before: Cluster, metadata: object, spec: object): JsonObject | undefined {
  const { labels, annotations, uid } = before.metadata;
  // Maps stay maps, as a null in their place would also remove keys that others have just added.
  const from = { metadata: { labels: { ...labels }, annotations: { ...annotations } }, spec: before.spec };
  const patch = createMergePatch(from, {
    metadata: { ...from.metadata, ...metadata },
    spec: { ...before.spec, ...spec },
  });
  if (Object.keys(patch).length === 0) return undefined;
  return { ...patch, metadata: { ...(patch.metadata as JsonObject), ...(uid && { uid }) } };
}

const isBeingCreated = ({ spec }: Cluster): boolean => !spec.controlPlaneRef;

/**
 * The merge patch to send before the changes. Hooks are recorded as owed before the step that they follow begins.
 * For a new Cluster that is left to `closingPatch`, which saves a write.
 */
export function openingPatch(before: Cluster, { cluster, changes }: Decision): JsonObject | undefined {
  const later = isBeingCreated(before) && changes.length > 0;
  const metadata = later ? {} : { annotations: { ...cluster.metadata.annotations } };
  const patch = patchBetween(before, metadata, { topology: cluster.spec.topology });
  // Defaulted variables replace whole lists, which must not undo a user's edit.
  const { resourceVersion } = before.metadata;
  if (patch?.spec && resourceVersion) (patch.metadata as JsonObject).resourceVersion = resourceVersion;
  return patch;
}

/**
 * The merge patch to send after the changes, which links the Cluster to what now exists. `unfinished` are the groups
 * whose changes failed or were not tried.
 */
export function closingPatch(
  before: Cluster,
  { cluster, desired }: Decision,
  unfinished: readonly Role[],
): JsonObject | undefined {
  if (desired.length === 0) return undefined;
  const lacks = (role: typeof INFRASTRUCTURE | typeof CONTROL_PLANE): boolean =>
    unfinished.includes(role) && !before.spec[`${role}Ref`];
  const { [FIRST_WORKERS_MISSING]: marked, ...annotations } = cluster.metadata.annotations ?? {};
  const firstWorkers = marked !== undefined || (isBeingCreated(before) && !lacks(CONTROL_PLANE));
  if (firstWorkers && unfinished.length > 0) annotations[FIRST_WORKERS_MISSING] = '';
  const annotationsOf = (source: Cluster) => ({
    ...source,
    metadata: { ...source.metadata, annotations: cluster.metadata.annotations },
  });
  const from = isBeingCreated(before) ? before : annotationsOf(before);
  if (lacks(INFRASTRUCTURE)) return patchBetween(from, { annotations }, {});
  const { infrastructureRef, controlPlaneRef } = cluster.spec;
  const refs = { infrastructureRef, ...(!lacks(CONTROL_PLANE) && { controlPlaneRef }) };
  return patchBetween(from, { labels: cluster.metadata.labels, annotations }, refs);
}
