import { type Cluster, type Condition, clusterApiCrds, type KubeObject, kinds } from '../../src/api/index.js';
import { Client, type KindOf } from '../../src/kube/index.js';
import { attachController } from '../../src/sandbox/controller.js';
import { type ControlPlaneOptions, type ManagedProcess, startControlPlane, waitFor } from '../../src/testing/index.js';
import { providerCrds } from './builders.js';

export * from './builders.js';

export interface ManagementClusterOptions extends ControlPlaneOptions {
  /** The contract that the test provider's CRDs claim. Default: v1beta2. */
  contract?: 'v1beta1' | 'v1beta2';
  /** More flags for `topologist run`. They come last, so they win. */
  controllerArgs?: string[];
}

export type ManagementCluster = Awaited<ReturnType<typeof startManagementCluster>>;
export type TestNamespace = Awaited<ReturnType<typeof createNamespace>>;

/**
 * A control plane with Cluster API's CRDs, a test provider's CRDs, the webhooks, and the built controller as a child
 * process. Start one for a file, and take a namespace for each test:
 *
 *     const space = await management.namespace();
 *     await space.create(...Object.values(buildTemplates()), buildClass(), buildCluster('alpha'));
 *     const cluster = await space.reconciled('alpha');
 */
export async function startManagementCluster(options: ManagementClusterOptions = {}) {
  const crds = [...clusterApiCrds(), ...providerCrds(options.contract), ...(options.crds ?? [])];
  const plane = await startControlPlane({ ...options, crds });
  try {
    const client = await Client.load({ kubeconfig: plane.kubeconfigPath, fieldManager: 'test' });
    const start = await attachController(plane);
    let running: ManagedProcess = await start(options.controllerArgs);
    const controller = {
      get pid() {
        return running.pid;
      },
      /** Everything that it has logged, across restarts. */
      log: () => running.log(),
      /** Until `restart`, the webhooks refuse every write of a Cluster, ClusterClass or ExtensionConfig. */
      kill: (signal: NodeJS.Signals = 'SIGKILL') => running.stop(signal).then(() => running.exited),
      async restart(args = options.controllerArgs) {
        await running.stop('SIGKILL');
        running = await start(args);
      },
    };
    return {
      plane,
      client,
      controller,
      namespace: () => createNamespace(client),
      async stop() {
        await Promise.all([running.stop('SIGKILL'), client.close()]);
        await plane.stop();
      },
    };
  } catch (error) {
    await plane.stop();
    throw error;
  }
}

async function createNamespace(client: Client) {
  const { metadata } = await client.create({ ...kinds.namespace, metadata: { generateName: 'test-' } });
  const namespace = metadata.name;
  const get = <T extends KubeObject>(kind: KindOf<T>, name: string) => client.get(kind, { namespace, name });

  /** Waits until `TopologyReconciled` describes the Cluster's current generation and has the expected fields. */
  function condition(clusterName: string, expected: Partial<Condition>) {
    const probe = async () => {
      const cluster = await get<Cluster>(kinds.cluster, clusterName);
      const found = cluster.status?.conditions?.find(({ type }) => type === 'TopologyReconciled');
      const wanted = { observedGeneration: cluster.metadata.generation, ...expected };
      if (found && Object.entries(wanted).every(([key, value]) => found[key] === value))
        return { cluster, condition: found };
      throw new Error(`it is ${JSON.stringify(found)}`);
    };
    return waitFor(probe, {
      description: `TopologyReconciled of ${namespace}/${clusterName} to be ${JSON.stringify(expected)}`,
    });
  }

  return {
    name: namespace,
    get,
    condition,
    /** Creates the objects here, one after the other. */
    async create(...objects: KubeObject[]) {
      for (const object of objects) await client.create({ ...object, metadata: { ...object.metadata, namespace } });
    },
    list: <T extends KubeObject>(kind: KindOf<T>, labelSelector?: string) =>
      client.list(kind, { namespace, labelSelector }),
    edit: <T extends KubeObject>(kind: KindOf<T>, name: string, change: (object: T) => unknown) =>
      client.modify(kind, { namespace, name }, change),
    /** Merges into an object's status, as its provider would. */
    setStatus: (kind: KindOf, name: string, status: object) =>
      client.mergePatch(kind, { namespace, name }, { status }, { subresource: 'status' }),
    reconciled: async (clusterName: string) => (await condition(clusterName, { status: 'True' })).cluster,
  };
}
