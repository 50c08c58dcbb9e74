import { validator, type Worker } from 'topologist/extension';
import { readPolicy } from './policy.js';

const AUTOSCALER_MAX_SIZE = 'cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size';

export const allowedVersions = validator({}, ({ builtin, settings, refuse }) => {
  const { allowedVersions } = readPolicy(settings);
  const version = builtin.cluster?.topology?.version ?? '';
  // A build tag does not make it another release; a pre-release does.
  const [, release, minor] = /^((v\d+\.\d+)\.\d+)(\+.*)?$/.exec(version) ?? [];
  if (allowedVersions && !allowedVersions.some((allowed) => allowed === release || allowed === minor)) {
    refuse(`Kubernetes ${version} is not allowed: use ${allowedVersions.join(' or ')}`);
  }
});

export const controlPlaneSize = validator({}, ({ builtin, settings, refuse }) => {
  const { controlPlaneReplicas: allowed } = readPolicy(settings);
  // A managed control plane has no replicas.
  const replicas = builtin.controlPlane?.replicas;
  if (allowed && replicas !== undefined && !allowed.includes(replicas)) {
    refuse(`the control plane has ${replicas} replicas: use ${allowed.join(' or ')}`);
  }
});

export const workerLimits = validator({}, ({ workers, settings, refuse }) => {
  const { maxReplicasPerGroup = Infinity, maxWorkers = Infinity } = readPolicy(settings);
  let total = 0;
  for (const worker of workers) {
    const size = largestSize(worker);
    total += size;
    if (size > maxReplicasPerGroup) {
      refuse(`${worker.kind} ${worker.topologyName} can have ${size} replicas: the limit is ${maxReplicasPerGroup}`);
    }
  }
  if (total > maxWorkers) refuse(`the cluster can have ${total} workers: the limit is ${maxWorkers}`);
});

/** An autoscaled group counts with the size that it may grow to. */
function largestSize({ replicas = 1, metadata }: Worker): number {
  return Math.max(replicas, Number(metadata?.annotations?.[AUTOSCALER_MAX_SIZE]) || 0);
}
