import type { Cluster } from '../../api/index.js';
import type { Kind, KubeObject } from '../../kube/object.js';
import type { Contract } from '../contract.js';

type Eventually<T> = T | Promise<T>;

export interface ObjectRef extends Kind {
  namespace: string;
  name: string;
}

/** Where a snapshot is read from: caches, an API server or files. The engine never changes what it is given. */
export interface ObjectSource {
  /** Undefined only if the object does not exist. */
  get(ref: ObjectRef): Eventually<KubeObject | undefined>;
  /** The objects of a kind in the Cluster's namespace that have its name label and the `owned` label. */
  listOwned(kind: Kind, cluster: Cluster): Eventually<readonly KubeObject[]>;
  contractOf(kind: Kind): Eventually<Contract>;
  /** The API version at which to read a kind that the ClusterClass does not mention. */
  apiVersionOf(group: string, kind: string): Eventually<string>;
  /** The kubelet version of each Node of the workload cluster. Asked only when a MachinePool has Nodes. */
  kubeletVersions(cluster: Cluster): Eventually<ReadonlyMap<string, string>>;
}
