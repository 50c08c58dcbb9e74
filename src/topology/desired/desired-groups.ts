import type { Cluster } from '../../api/index.js';
import { checkLimits } from '../limits.js';
import type { NameSource } from '../names.js';
import { applyPatches, type PatchOptions } from '../patches/apply-patches.js';
import { CONTROL_PLANE, type Role } from '../roles.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { DesiredContext } from './context.js';
import { desiredControlPlane } from './control-plane.js';
import type { Group } from './group.js';
import { desiredInfrastructure } from './infrastructure.js';
import { desiredWorker } from './worker.js';

/**
 * The infrastructure cluster, the control plane and the workers, in that order, patched and validated. `cluster` is
 * what patches are to see, and `versions` has the Kubernetes version that each group has after this pass.
 */
export async function desiredGroups(
  snapshot: Snapshot,
  cluster: Cluster,
  versions: ReadonlyMap<Role, string>,
  options: PatchOptions & { names: NameSource },
): Promise<Group[]> {
  const context = new DesiredContext(snapshot, options.names);
  const { workers, clusterClass } = snapshot.blueprint;
  const versionOf = (role: Role): string => versions.get(role) ?? '';
  const groups = [
    desiredInfrastructure(context),
    desiredControlPlane(context, versionOf(CONTROL_PLANE)),
    ...workers.map((worker) => desiredWorker(context, worker, versionOf(worker.role))),
  ];
  const patched = await applyPatches(cluster, clusterClass, groups, options);
  for (const { role, main, parts } of patched) {
    for (const piece of [{ role, object: main }, ...parts])
      checkLimits(`the ${piece.object.kind} for ${piece.role}`, piece.object);
  }
  return patched;
}
