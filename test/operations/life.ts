import { readFileSync } from 'node:fs';
import { expect } from 'vitest';
import { annotations, finalizers, kinds, labels } from '../../src/api/index.js';
import { findCondition } from '../../src/core/index.js';
import { waitFor } from '../../src/testing/index.js';
import { buildClass, buildCluster, buildTemplates, providerKinds } from '../support/builders.js';
import type { Site } from './site.js';

export const shardLabel = (shard?: string) => (shard ? { [labels.watchFilter]: shard } : undefined);

async function newSpace({ client }: Site) {
  const { name: namespace } = (await client.create({ ...kinds.namespace, metadata: { generateName: 'fleet-' } }))
    .metadata;
  const get = (kind, name: string) => client.get(kind, { namespace, name });
  return {
    name: namespace,
    get,
    list: (kind, labelSelector?: string) => client.list(kind, { namespace, labelSelector }),
    edit: (kind, name: string, change) => client.modify(kind, { namespace, name }, change),
    setStatus: (kind, name: string, status) =>
      client.mergePatch(kind, { namespace, name }, { status }, { subresource: 'status' }),
    async create(...objects) {
      for (const object of objects) await client.create({ ...object, metadata: { ...object.metadata, namespace } });
    },
    reconciled: (name: string, status = 'True') =>
      waitFor(async () => {
        const cluster = await get(kinds.cluster, name);
        const condition = findCondition(cluster.status?.conditions, 'TopologyReconciled');
        expect(condition).toMatchObject({ status, observedGeneration: cluster.metadata.generation });
        return cluster;
      }),
  };
}

export async function spaceWithClass(site: Site, shard?: string) {
  const space = await newSpace(site);
  const clusterClass = buildClass((spec, { metadata }) => {
    metadata.labels = shardLabel(shard);
    spec.workers.machineDeployments[0].healthCheck = { checks: { nodeStartupTimeoutSeconds: 600 } };
  });
  await space.create(...Object.values(buildTemplates()), clusterClass);
  return space;
}

/** Creates a Cluster, upgrades it, removes its workers and deletes it. */
export async function liveAndDie({ client, plane }: Site, space, name: string, shard?: string) {
  const key = { namespace: space.name, name };
  const own = (kind) => space.list(kind, `${labels.clusterName}=${name}`);
  const cluster = buildCluster(name, (topology, { metadata }) => {
    Object.assign(metadata, { labels: shardLabel(shard), finalizers: [finalizers.cluster] });
    topology.workers.machinePools = [{ class: 'pool', name: 'mp-0', replicas: 1 }];
  });
  // An upgrade looks at the Nodes of MachinePools. This API server will do as the workload cluster.
  const data = { value: readFileSync(plane.kubeconfigPath, 'base64') };
  await space.create({ ...kinds.secret, metadata: { name: `${name}-kubeconfig` }, data }, cluster);
  const { spec } = await space.reconciled(name);
  expect(await own(kinds.machineHealthCheck)).toHaveLength(1);
  const report = (version) => space.setStatus(providerKinds.controlPlane, spec.controlPlaneRef.name, { version });
  await report('v1.33.1');

  await space.edit(kinds.cluster, name, ({ spec }) => Object.assign(spec.topology, { version: 'v1.34.0' }));
  await waitFor(async () => (await own(providerKinds.controlPlane))[0].spec.version === 'v1.34.0');
  await report('v1.34.0');
  for (const kind of [kinds.machineDeployment, kinds.machinePool]) {
    const description = `the ${kind.kind} to be upgraded`;
    await waitFor(async () => (await own(kind))[0].spec.template.spec.version === 'v1.34.0', { description });
  }
  await space.reconciled(name);

  await space.edit(kinds.cluster, name, ({ spec }) => Object.assign(spec.topology, { workers: undefined }));
  for (const kind of [kinds.machineDeployment, kinds.machinePool, providerKinds.bootstrapTemplate]) {
    await waitFor(async () => (await own(kind)).length === 0, { description: `the ${kind.kind} to go` });
  }

  await client.delete(kinds.cluster, key);
  const isCleared = async () => {
    const left = await client.find(kinds.cluster, key);
    return !left || annotations.okToDelete in left.metadata.annotations;
  };
  await waitFor(isCleared, { description: 'the Cluster to be cleared for deletion' });
}
