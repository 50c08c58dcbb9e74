import { type Cluster, type KubeObject, kinds, labels } from '../../api/index.js';
import { getAt } from '../../json/index.js';
import { type Kind, keyOf } from '../../kube/index.js';
import { kindsOf } from '../crds.js';
import { narrate } from '../narrator.js';
import { obstacle } from '../readiness.js';
import type { Stage } from './demo.js';

/** Lets each Cluster come up, upgrades it by one minor version, and deletes it. */
export async function playLifecycle(stage: Stage): Promise<void> {
  const { client, print } = stage;
  const clusters = (stage.clusters as Cluster[]).filter(({ spec }) => spec?.topology);
  if (clusters.length === 0) throw new Error('the demo needs a Cluster with spec.topology');
  print('\nCreation. The machines are simulated.');
  const hush = narrate(client, stage.simulated, print);
  try {
    for (const cluster of clusters) await comeToRest(stage, cluster);

    print('\nUpgrade. The control plane goes first, then the workers.');
    for (const { metadata, spec } of clusters) {
      const version = spec.topology?.version.replace(/\.(\d+)\..*/, (_, minor) => `.${Number(minor) + 1}.0`);
      await client.mergePatch(kinds.cluster, metadata, { spec: { topology: { version } } });
    }
    for (const cluster of clusters) await comeToRest(stage, cluster);

    print('\nDeletion. The workers go first, then the control plane, then the infrastructure.');
    for (const { metadata } of clusters) await client.delete(kinds.cluster, metadata);
    for (const cluster of clusters) await vanish(stage, cluster);
  } finally {
    hush();
  }
  print(
    stage.collectsGarbage ? '\nNothing of the clusters is left.' : '\nThe clusters are gone, but for their templates.',
  );
}

async function partsOf({ client }: Stage, { metadata }: KubeObject, partKinds: readonly Kind[]): Promise<KubeObject[]> {
  const selection = { namespace: metadata.namespace, labelSelector: `${labels.clusterName}=${metadata.name}` };
  return (await Promise.all(partKinds.map((kind) => client.list(kind, selection)))).flat();
}

function isAtRest({ metadata, spec, status }: KubeObject): boolean {
  const desired = getAt(spec, ['replicas']) ?? 1;
  const counts = ['replicas', 'upToDateReplicas', 'availableReplicas'].map((field) => getAt(status, [field]));
  return getAt(status, ['observedGeneration']) === metadata.generation && counts.every((count) => count === desired);
}

function comeToRest(stage: Stage, cluster: Cluster): Promise<unknown> {
  const groupKinds = [...stage.simulated.controlPlane, kinds.machineDeployment, kinds.machinePool];
  return stage.until(`the machines of Cluster ${keyOf(cluster)}`, async () => {
    const unreconciled = obstacle(await stage.client.get(kinds.cluster, cluster.metadata));
    if (unreconciled) throw new Error(unreconciled);
    const busy = (await partsOf(stage, cluster, groupKinds)).find((group) => !isAtRest(group));
    if (busy) throw new Error(`${busy.kind} ${busy.metadata.name} is not ready`);
    return true;
  });
}

function vanish(stage: Stage, cluster: Cluster): Promise<unknown> {
  const namespaced = stage.crds.filter(({ spec }) => spec.scope === 'Namespaced');
  const partKinds = stage.collectsGarbage ? namespaced.flatMap((crd) => kindsOf(crd).slice(-1)) : [];
  return stage.until(`Cluster ${keyOf(cluster)} to go`, async () => {
    if (await stage.client.find(kinds.cluster, cluster.metadata)) return false;
    const [left] = await partsOf(stage, cluster, partKinds);
    if (left) throw new Error(`${left.kind} ${left.metadata.name} is left`);
    return true;
  });
}
