import type { Cluster, ClusterClass } from '../../api/index.js';
import { kinds } from '../../api/names.js';
import { TopologyError } from '../error.js';
import { checkLimits } from '../limits.js';
import { classRefOf, describe } from '../objects.js';
import { defaultClusterVariables, validateClusterVariables } from '../variables/index.js';
import { type Blueprint, readBlueprint } from './blueprint.js';
import { type Current, readCurrent } from './current.js';
import type { ObjectSource } from './source.js';

/** All that deciding needs to know about one Cluster. */
export interface Snapshot {
  /** With its variables defaulted. */
  cluster: Cluster;
  blueprint: Blueprint;
  current: Current;
}

/** The ClusterClass has changed and its status has not followed yet, which normally takes a moment. */
export class ClassNotReadyError extends TopologyError {}

export function isClassObserved({ metadata, status }: ClusterClass): boolean {
  return metadata.generation === status?.observedGeneration;
}

export async function readClusterClass(cluster: Cluster, source: ObjectSource): Promise<ClusterClass> {
  const ref = classRefOf(cluster);
  const name = `ClusterClass ${ref.namespace}/${ref.name}`;
  const clusterClass = (await source.get({ ...kinds.clusterClass, ...ref })) as ClusterClass | undefined;
  if (!clusterClass) throw new TopologyError(`spec.topology.classRef names ${name}, which does not exist`);
  const ready = clusterClass.status?.conditions?.find(({ type }) => type === 'VariablesReady');
  if (ready?.status === 'False') throw new TopologyError(`the variables of ${name} are not ready: ${ready.message}`);
  if (!ready || !isClassObserved(clusterClass)) {
    throw new ClassNotReadyError(`${name} has not been reconciled since it changed; see its conditions`);
  }
  return clusterClass;
}

/** Admission does this too, but the class may have been missing or different then. */
export function withDefaultVariables(cluster: Cluster, clusterClass: ClusterClass): Cluster {
  checkLimits(describe(cluster), { spec: cluster.spec });
  const defaulted = defaultClusterVariables(cluster, clusterClass);
  const problems =
    defaulted.problems.length > 0
      ? defaulted.problems
      : validateClusterVariables(defaulted.cluster, undefined, clusterClass);
  if (problems.length > 0)
    throw new TopologyError(problems.map(({ path, message }) => `${path}: ${message}`).join('; '));
  return defaulted.cluster;
}

/** `cluster` must have its variables defaulted. */
export async function readSnapshot(
  cluster: Cluster,
  clusterClass: ClusterClass,
  source: ObjectSource,
): Promise<Snapshot> {
  const blueprint = await readBlueprint(cluster, clusterClass, source);
  return { cluster, blueprint, current: await readCurrent(cluster, blueprint, source) };
}
