import type { Cluster, ClusterClass } from '../../api/index.js';

export interface ClassReference {
  namespace: string | undefined;
  name: string;
}

/** Where a Cluster's class is; undefined without a topology. */
export function classReferenceOf({ metadata, spec }: Cluster): ClassReference | undefined {
  const ref = spec?.topology?.classRef;
  return ref?.name ? { namespace: ref.namespace || metadata.namespace, name: ref.name } : undefined;
}

/** Such as `team/base`, and so also the key of the class in a cache. */
export function classKeyOf(cluster: Cluster): string | undefined {
  const ref = classReferenceOf(cluster);
  return ref?.namespace ? `${ref.namespace}/${ref.name}` : ref?.name;
}

/** Whether `status.variables` is complete and belongs to the class's present spec. */
export function isClassReconciled({ metadata, status }: ClusterClass): boolean {
  const ready = status?.conditions?.find(({ type }) => type === 'VariablesReady');
  return metadata.generation === status?.observedGeneration && ready !== undefined && ready.status !== 'False';
}
