import type { Cluster, ContractVersionedObjectReference } from '../../api/index.js';
import { kinds, labels } from '../../api/names.js';
import {
  type Client,
  type Controller,
  changed,
  groupOf,
  type Informer,
  type Kind,
  type KubeObject,
  keyOf,
  withoutManagedFields,
} from '../../core/index.js';
import { getAt } from '../../json/index.js';
import type { ControllerContext } from '../context.js';
import { listed } from '../provider-kinds.js';

const BY_REFERENCE = 'reference';
const BY_CLUSTER_NAME = 'clusterName';

function referenceKey(namespace: string | undefined, { apiGroup, kind, name }: ContractVersionedObjectReference) {
  return `${namespace}/${apiGroup}/${kind}/${name}`;
}

function clusterKeyOf(worker: KubeObject): string {
  return `${worker.metadata.namespace}/${getAt(worker, ['spec', 'clusterName'])}`;
}

function slimWorker({ apiVersion, kind, metadata, spec }: KubeObject): KubeObject {
  const { annotations: _annotations, managedFields: _fields, ...kept } = metadata;
  return { apiVersion, kind, metadata: kept, spec: { clusterName: getAt(spec, ['clusterName']) } };
}

const isWorker = ({ metadata }: KubeObject): boolean => metadata.labels?.[labels.controlPlane] === undefined;

/** Finds and watches what Clusters are made of. Unlike the topology's caches, these hold objects without its labels. */
export class Members {
  readonly #groups: Informer[];
  readonly #workers: Informer[];
  readonly #referenced = new Set<Informer>();

  constructor(
    private readonly context: ControllerContext,
    private readonly controller: Controller,
  ) {
    const { manager, informers, options } = context;
    informers.clusters.addIndex(BY_REFERENCE, ({ metadata, spec }) =>
      [spec?.infrastructureRef, spec?.controlPlaneRef].flatMap((ref) =>
        ref ? referenceKey(metadata.namespace, ref) : [],
      ),
    );
    const watch = (kind: Kind) =>
      manager.cache
        .informer(kind, { namespace: options.namespace, transform: slimWorker })
        .addIndex(BY_CLUSTER_NAME, clusterKeyOf);
    this.#groups = [kinds.machineDeployment, ...(options.featureGates.MachinePool ? [kinds.machinePool] : [])].map(
      watch,
    );
    this.#workers = [...this.#groups, ...[kinds.machineSet, kinds.machine].map(watch)];
    const reowned = changed(({ metadata }) => metadata.ownerReferences);
    const isLeaving = (worker: KubeObject) => informers.clusters.get(clusterKeyOf(worker))?.metadata.deletionTimestamp;
    for (const informer of this.#workers) {
      const isGroup = this.#groups.includes(informer);
      controller.watches(informer, (worker) => (isGroup || isLeaving(worker) ? clusterKeyOf(worker) : undefined), {
        when: reowned,
      });
    }
  }

  /** The Cluster's MachineDeployments and MachinePools, without their spec and status. */
  groupsOf(cluster: Cluster): KubeObject[] {
    return this.#groups.flatMap((informer) => informer.byIndex(BY_CLUSTER_NAME, keyOf(cluster)));
  }

  /** Its groups, MachineSets and worker Machines. That there are none is confirmed with the API server. */
  async workersOf(cluster: Cluster, client: Client): Promise<KubeObject[]> {
    const key = keyOf(cluster);
    const cached = this.#workers.flatMap((informer) => informer.byIndex(BY_CLUSTER_NAME, key)).filter(isWorker);
    if (cached.length > 0) return cached;
    const { namespace, name } = cluster.metadata;
    const selection = { namespace, labelSelector: { matchLabels: { [labels.clusterName]: name } } };
    const live = await Promise.all(this.#workers.map(({ kind }) => client.list(kind, selection)));
    return live.flat().filter((worker) => isWorker(worker) && clusterKeyOf(worker) === key);
  }

  /** The object that a reference of the Cluster names. That there is none is confirmed with the API server. */
  async find(
    { metadata: { namespace } }: Cluster,
    ref: ContractVersionedObjectReference,
    { client, signal }: { client: Client; signal: AbortSignal },
  ): Promise<KubeObject | undefined> {
    const kind = { apiVersion: await this.context.providerKinds.apiVersionOf(ref.apiGroup, ref.kind), kind: ref.kind };
    await client.discovery.resolve(kind);
    const key = { namespace, name: ref.name };
    return (await listed(this.#watch(kind), signal)).get(key) ?? client.find(kind, key);
  }

  #watch(kind: Kind): Informer {
    const { manager, informers, options } = this.context;
    const informer = manager.cache.informer(kind, { namespace: options.namespace, transform: withoutManagedFields });
    if (this.#referenced.has(informer)) return informer;
    this.#referenced.add(informer);
    this.controller.watches(informer, ({ metadata: { namespace, name } }) => {
      const key = referenceKey(namespace, { apiGroup: groupOf(kind.apiVersion), kind: kind.kind, name });
      return informers.clusters.byIndex(BY_REFERENCE, key).map(keyOf);
    });
    return informer;
  }
}
