import type { Cluster, ClusterClass } from '../api/index.js';
import { annotations, kinds } from '../api/names.js';
import { withValueAt } from '../json/index.js';
import type { Action, GroupChange } from './changes/action.js';
import { LEFTOVERS, removal } from './changes/changes.js';
import { describeBlock, unreconciled } from './condition.js';
import type { Decision } from './decision.js';
import { TopologyError } from './error.js';
import type { Lifecycle } from './lifecycle.js';
import { classRefOf } from './objects.js';
import { CONTROL_PLANE, INFRASTRUCTURE } from './roles.js';
import { readSnapshot } from './snapshot/snapshot.js';
import type { ObjectSource } from './snapshot/source.js';

/** An infrastructure cluster or control plane that was never linked has no owner, so nothing else would delete it. */
async function removeUnlinked(cluster: Cluster, source: ObjectSource): Promise<GroupChange[]> {
  if (cluster.spec.infrastructureRef && cluster.spec.controlPlaneRef) return [];
  try {
    // Only the class's kinds matter here, so it need not be ready.
    const clusterClass = await source.get({ ...kinds.clusterClass, ...classRefOf(cluster) });
    if (!clusterClass) return [];
    const { current } = await readSnapshot(cluster, clusterClass as ClusterClass, source);
    const actions = [CONTROL_PLANE, INFRASTRUCTURE].flatMap((role): Action[] => {
      const live = current.objects.get(role);
      return live && current.adopted.has(role) ? [{ type: 'delete', role, live }] : [];
    });
    return actions.length > 0 ? [removal(LEFTOVERS, actions)] : [];
  } catch (error) {
    // A Cluster whose class never worked must still be able to go.
    if (error instanceof TopologyError) return [];
    throw error;
  }
}

/** The Cluster controller takes everything down, once the annotation tells it that it may. */
export async function decideDeletion(
  cluster: Cluster,
  source: ObjectSource,
  lifecycle: Lifecycle,
): Promise<Partial<Decision>> {
  const outcome = unreconciled('Deleting', 'The Cluster is being deleted');
  if (cluster.metadata.annotations?.[annotations.okToDelete] !== undefined) return { outcome };
  if (!(await lifecycle.permits('BeforeClusterDelete', {}))) {
    const { blocks } = lifecycle;
    const message = `Deletion ${blocks.map(describeBlock).join()}`;
    return { outcome: unreconciled('Deleting', message), blocks, recheckAfterSeconds: blocks[0]?.retryAfterSeconds };
  }
  const changes = await removeUnlinked(cluster, source);
  if (changes.length > 0) return { outcome, changes, again: 'now' };
  if (!lifecycle.enabled) return { outcome };
  return { outcome, cluster: withValueAt(cluster, ['metadata', 'annotations', annotations.okToDelete], '') };
}
