import { Client, isAlreadyExists, type KubeObject, withOwner } from 'topologist/core';
import { labels } from './api.js';
import { isRunning, type MachineState } from './step.js';

const NODE = { apiVersion: 'v1', kind: 'Node' };

/**
 * One API server that stands in for that of every workload cluster. The topology controller learns how far a
 * MachinePool's upgrade is from its Nodes, which it reads through the Cluster's kubeconfig Secret.
 */
export class WorkloadNodes {
  private constructor(
    private readonly kubeconfig: string,
    private readonly workload: Client,
  ) {}

  static async at(kubeconfig: string): Promise<WorkloadNodes> {
    return new WorkloadNodes(kubeconfig, await Client.fromKubeconfigText(kubeconfig));
  }

  /** Gives the Cluster its kubeconfig Secret, unless it has one. */
  async publish(client: Client, cluster: KubeObject): Promise<void> {
    const { name, namespace } = cluster.metadata;
    const secret = {
      apiVersion: 'v1',
      kind: 'Secret',
      metadata: { name: `${name}-kubeconfig`, namespace, labels: { [labels.clusterName]: name } },
      stringData: { value: this.kubeconfig },
    };
    await client.create(withOwner(secret, cluster, { controller: false })).catch((error) => {
      if (!isAlreadyExists(error)) throw error;
    });
  }

  /** Keeps a Node for each running machine. `announce` runs while both the old and the new Nodes exist. */
  async follow(
    pool: KubeObject,
    machines: readonly MachineState[],
    announce?: (nodeRefs: { name: string }[]) => Promise<void>,
  ): Promise<void> {
    const own = { [labels.group]: pool.metadata.uid ?? '' };
    const found = await this.workload.list(NODE, { labelSelector: { matchLabels: own }, metadataOnly: true });
    const unclaimed = new Set(found.map(({ metadata }) => metadata.name));
    const running = machines.filter(isRunning);
    for (const { name, version } of running) {
      if (unclaimed.delete(name)) continue;
      const status = { nodeInfo: { kubeletVersion: version } };
      await this.workload.create({ ...NODE, metadata: { name, labels: own }, status });
    }
    await announce?.(running.map(({ name }) => ({ name })));
    for (const name of unclaimed) await this.workload.delete(NODE, name);
  }

  close(): Promise<void> {
    return this.workload.close();
  }
}
