// Follows the fleet through watches, so that waiting for the controller costs the API server nothing.
import { pino } from 'pino';
import { kinds, labels } from '../../dist/api/names.js';
import { Cache, findCondition, withoutManagedFields } from '../../dist/core/index.js';
import { provider } from './provider.mjs';
import { NAMESPACE, WORKER_GROUPS } from './workload.mjs';

export async function watchFleet(client) {
  const context = { client, log: pino({ level: 'silent' }) };
  const cache = new Cache(context, { namespace: NAMESPACE, transform: withoutManagedFields });
  const informers = [kinds.cluster, kinds.machineDeployment, provider.machineTemplate].map((kind) =>
    cache.informer(kind).synced(),
  );
  const [clusters, deployments, machineTemplates] = await Promise.all(informers);

  const isOn = (build, { spec }) => {
    const template = machineTemplates.get({ namespace: NAMESPACE, name: spec.template.spec.infrastructureRef.name });
    return template?.spec.template.spec.image.endsWith(`-${build}`);
  };
  const isReconciled = ({ status }) => findCondition(status?.conditions, 'TopologyReconciled')?.status === 'True';

  return {
    clusters,
    deployments,
    /** The Clusters that have a worker group on another build. */
    behind: (build) => [...new Set(deployments.list().flatMap((md) => (isOn(build, md) ? [] : md.spec.clusterName)))],
    isComplete: (size, build) =>
      deployments.size === size * WORKER_GROUPS.length &&
      deployments.list().every((deployment) => isOn(build, deployment)) &&
      clusters.list().every(isReconciled),
    /** Calls `listener` when the first worker group of a Cluster changes to `replicas`. Returns how to stop. */
    onScaled: (clusterName, replicas, listener) =>
      deployments.subscribe(({ object: { metadata, spec } }) => {
        const isFirstGroup = metadata.labels[labels.deploymentName] === WORKER_GROUPS[0];
        if (isFirstGroup && spec.clusterName === clusterName && spec.replicas === replicas) listener();
      }),
    stop() {
      for (const informer of cache.informers) informer.stop();
    },
  };
}
