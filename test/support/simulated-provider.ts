import { type Cluster, type KubeObject, kinds, labels } from '../../src/api/index.js';
import { type SimulatedKinds, startSimulation } from '../../src/sandbox/simulation.js';
import { waitFor } from '../../src/testing/index.js';
import { type ManagementCluster, providerKinds, type TestNamespace } from './management-cluster.js';

/**
 * Runs the simulated provider for the test provider's kinds. The controller must run standalone:
 *
 *     const management = await startManagementCluster({ controllerArgs: ['--standalone'] });
 *     const provider = await startSimulatedProvider(management);
 *     await space.create(...Object.values(buildTemplates()), buildClass(), buildCluster('alpha'));
 *     await settled(space, 'alpha');
 *
 * New machines fail, or never come up, while `fail` or `stall` is the value of the annotation `topologist/simulate` on
 * the Cluster, or of `spec.template.spec.simulate` in a template. A failure shows as `Available=False` with the reason
 * `SimulatedFailure` on the control plane, MachineDeployment or MachinePool. A stall shows only as `RollingOut=True`.
 */
export async function startSimulatedProvider(
  { plane }: ManagementCluster,
  { paceMs = 50, ...own }: Partial<SimulatedKinds> & { paceMs?: number } = {},
) {
  const simulated = {
    infrastructure: [providerKinds.infrastructureCluster],
    controlPlane: [providerKinds.controlPlane],
    ...own,
  };
  let running = await startSimulation(plane, simulated, paceMs);
  return {
    log: () => running.log(),
    stop: () => running.stop('SIGKILL'),
    async restart() {
      await running.stop('SIGKILL');
      running = await startSimulation(plane, simulated, paceMs);
    },
  };
}

/** Whether a control plane, MachineDeployment or MachinePool has just the machines that its spec asks for, running. */
export function isSettled({ metadata, spec, status }): boolean {
  const counts = [status?.replicas, status?.upToDateReplicas, status?.availableReplicas];
  return status?.observedGeneration === metadata.generation && counts.every((count) => count === (spec.replicas ?? 1));
}

/** Waits until a Cluster is reconciled and its control plane and workers are settled, and returns these. */
export async function settled(space: TestNamespace, clusterName: string): Promise<KubeObject[]> {
  const probe = async () => {
    const cluster: Cluster = await space.reconciled(clusterName);
    const groupKinds = [providerKinds.controlPlane, kinds.machineDeployment, kinds.machinePool];
    const lists = groupKinds.map((kind) => space.list(kind, `${labels.clusterName}=${cluster.metadata.name}`));
    const groups = (await Promise.all(lists)).flat();
    const busy = groups.find((group) => !isSettled(group));
    if (busy) throw new Error(`${busy.kind} ${busy.metadata.name} has ${JSON.stringify(busy.status)}`);
    return groups;
  };
  return waitFor(probe, { description: `the machines of ${clusterName} to settle`, timeoutMs: 100_000 });
}
