import type { Cluster } from '../../api/index.js';
import { kinds } from '../../api/names.js';
import type { KubeObject } from '../../kube/object.js';
import { type Origin, readOrigin } from '../bookkeeping.js';
import { readRef } from '../contract.js';
import { CONTROL_PLANE, CONTROL_PLANE_MACHINES, holderRole, INFRASTRUCTURE, type Role } from '../roles.js';
import { WORKER_REF_PATHS } from '../worker-kinds.js';
import type { Blueprint } from './blueprint.js';
import type { ObjectSource } from './source.js';

/** An object that was created for a role, in a pass that ended before anything referred to it. */
export interface Draft {
  object: KubeObject;
  origin: Origin;
}

/** The objects that Topologist made for this very Cluster, and not for an earlier one of the same name. */
export function madeFor(cluster: Cluster, objects: readonly KubeObject[]): Draft[] {
  return objects.flatMap((object) => {
    const origin = object.metadata.deletionTimestamp ? undefined : readOrigin(object);
    return origin && origin.cluster === cluster.metadata.uid ? [{ object, origin }] : [];
  });
}

/** Whether a pass has ended since the object was made, and must have put it to use or deleted it. */
function isAccountedFor({ status }: Cluster, { generation }: Origin, wanted: boolean): boolean {
  const condition = status?.conditions?.find(({ type }) => type === 'TopologyReconciled');
  if (!condition || condition.reason === 'ReconcileFailed' || condition.reason === 'Paused') return false;
  const observed = condition.observedGeneration ?? 0;
  if (condition.status === 'True') return generation <= observed;
  // A pass that waits, for a hook or for the control plane, leaves creations to a later pass at the same generation.
  return !wanted && generation < observed;
}

/**
 * Picks the drafts among objects that play no role now. The others served before and are not ours to remove: old
 * MachineSets may still need them. When in doubt an object is left alone; the Cluster owns it and takes it along.
 */
export async function selectDrafts(
  cluster: Cluster,
  idle: Draft[],
  current: ReadonlyMap<Role, KubeObject>,
  { templates }: Blueprint,
  source: ObjectSource,
): Promise<Draft[]> {
  const drafts = idle.filter(({ object, origin }) => {
    const { role, replaces } = origin;
    // With an owner it has been provisioned, whatever the Cluster refers to now.
    if (role === INFRASTRUCTURE || role === CONTROL_PLANE) return !object.metadata.ownerReferences?.length;
    if (role === CONTROL_PLANE_MACHINES) return true;
    if (replaces !== undefined) return replaces === current.get(role)?.metadata.name;
    return !current.has(holderRole(role)) && !isAccountedFor(cluster, origin, templates.has(role));
  });
  if (drafts.length === 0) return drafts;
  const sets = await source.listOwned(kinds.machineSet, cluster);
  const inUse = new Set(sets.flatMap((set) => Object.values(WORKER_REF_PATHS).map((at) => readRef(set, at)?.name)));
  return drafts.filter(({ object }) => !inUse.has(object.metadata.name));
}
