// Orders of events that seeds meet too rarely to guard, each brought about on purpose.
import { expect, onTestFinished, test } from 'vitest';
import { finalizers, kinds, labels } from '../../src/api/index.js';
import { waitFor } from '../../src/testing/index.js';
import type { Rule } from '../support/fault-proxy.js';
import { buildCluster, providerKinds } from '../support/management-cluster.js';
import { serveExtension } from '../support/scripted-extension.js';
import { useManagement } from '../topology/fixture.js';

const world = useManagement();

/** Resolves once `afterwards` has run, between the server storing a write and its sender hearing of it. */
function afterWrite(resource: string, afterwards: () => Promise<unknown>): Promise<unknown> {
  return new Promise((resolve) => {
    const fault = { type: 'lose-reply' as const, afterwards: () => afterwards().then(resolve) };
    const rule: Rule = ({ write, path }) => write && path.includes(`/${resource}/alpha-`) && fault;
    onTestFinished(world.proxy.inject(rule, 1));
  });
}

test('a template that a crash left is used, also when a hook had held the creation back', async () => {
  const space = await world.newSpace();
  let retryAfterSeconds = 1;
  const script = { BeforeClusterCreate: () => ({ retryAfterSeconds }) };
  const extension = await serveExtension(world.management.client, 'gate', script, { namespace: space.name });
  onTestFinished(extension.stop);
  await space.start();
  await space.condition('alpha', { reason: 'ClusterCreating' });

  const crashed = afterWrite('testconfigtemplates', () => world.management.controller.kill());
  retryAfterSeconds = 0;
  await crashed;
  const left = await space.only(providerKinds.bootstrapTemplate);
  await world.restart();
  await space.reconciled('alpha');
  expect((await space.deployment()).spec.template.spec.bootstrap.configRef.name).toBe(left.metadata.name);
  expect(await space.list(providerKinds.bootstrapTemplate, labels.owned)).toHaveLength(1);
});

test('a Cluster that goes while it is being created leaves nothing without an owner', async () => {
  const space = await world.newSpace();
  const slow: Rule = ({ write, path }) => write && path.includes('/machinedeployments/') && { type: 'lag', ms: 5000 };
  onTestFinished(world.proxy.inject(slow, 1));
  await space.start();
  await waitFor(() => space.deployment());
  await world.management.client.delete(kinds.cluster, { namespace: space.name, name: 'alpha' });

  const unowned = [providerKinds.infrastructureCluster, providerKinds.controlPlane, kinds.machineDeployment];
  const remaining = async () => (await Promise.all(unowned.map((kind) => space.list(kind)))).flat().length;
  await expect.poll(remaining, { timeout: 30_000, interval: 300 }).toBe(0);
});

test('what a deleted Cluster never came to refer to is deleted, also while its class is not ready', async () => {
  const space = await world.newSpace();
  const unlinked: Rule = ({ write, path }) =>
    write && path.endsWith('/clusters/alpha') && { type: 'status', code: 403 };
  onTestFinished(world.proxy.inject(unlinked));
  await space.start(undefined, (_, { metadata }) => Object.assign(metadata, { finalizers: [finalizers.cluster] }));
  await space.says('ReconcileFailed', /cannot update the Cluster/);
  expect(await space.controlPlane()).toBeDefined();
  const external = { generatePatchesExtension: 'patches.absent', discoverVariablesExtension: 'variables.absent' };
  await space.editClass((spec) => Object.assign(spec, { patches: [{ name: 'absent', external }] }));
  await space.says('ReconcileFailed', /are not ready/);

  await world.management.client.delete(kinds.cluster, { namespace: space.name, name: 'alpha' });
  await expect.poll(space.controlPlane, { timeout: 30_000, interval: 300 }).toBeUndefined();
});

test("an upgrade ends when a Machine's news overtakes that of its MachineDeployment", async () => {
  const space = await world.newSpace();
  await space.start();
  await space.reconciled('alpha');
  await space.controlPlaneReports({ version: 'v1.33.1' });
  const { selector, template } = (await space.deployment()).spec;
  await space.create({ ...kinds.machine, metadata: { name: 'a', labels: selector.matchLabels }, spec: template.spec });
  const lag: Rule = ({ watch, path }) => watch && path.endsWith('/machinedeployments') && { type: 'lag', ms: 600_000 };
  const stopLagging = world.proxy.inject(lag);
  onTestFinished(stopLagging);
  await world.restart();

  await space.editTopology((topology) => Object.assign(topology, { version: 'v1.34.0' }));
  await waitFor(async () => (await space.controlPlane()).spec.version === 'v1.34.0');
  await space.controlPlaneReports({ version: 'v1.34.0' });
  await waitFor(async () => (await space.deployment()).spec.template.spec.version === 'v1.34.0');
  expect(await space.pass()).toMatchObject({ reason: 'ClusterUpgrading' });
  await space.edit(kinds.machine, 'a', ({ spec }) => Object.assign(spec, { version: 'v1.34.0' }));
  expect((await space.reconciled('alpha')).spec.topology.version).toBe('v1.34.0');
});

test.each([
  { late: 'watch', listLagMs: 0 },
  { late: 'first list', listLagMs: 6000 },
])('a new leader does not rebuild a deleted Cluster that a late $late still shows', async ({ listLagMs }) => {
  const { client } = world.management;
  const space = await world.newSpace();
  await space.start();
  await space.reconciled('alpha');
  await space.controlPlaneReports({ version: 'v1.33.1' });
  await waitFor(async () => (await space.deployment()).metadata.finalizers, { description: 'the finalizer' });
  const lease = { apiVersion: 'coordination.k8s.io/v1', kind: 'Lease' };
  const key = { namespace: space.name, name: `topologist.namespace-${space.name}` };
  await client.create({ ...lease, metadata: key, spec: { holderIdentity: 'other', leaseDurationSeconds: 3600 } });
  const ofClusters = ({ path }) => path.endsWith(`/${space.name}/clusters`);
  onTestFinished(world.proxy.inject((request) => ofClusters(request) && { type: 'lag', ms: listLagMs }, 1));
  const lag: Rule = (request) => request.watch && ofClusters(request) && { type: 'lag', ms: 8000 };
  onTestFinished(world.proxy.inject(lag));
  onTestFinished(() => world.restart());
  await world.restart('--leader-elect', `--leader-elect-resource-namespace=${space.name}`, `--namespace=${space.name}`);
  // A watch follows only a list that has arrived.
  const isUnderWay = (request) => ofClusters(request) && request.watch === (listLagMs === 0);
  await waitFor(() => world.proxy.requests.some(isUnderWay), { description: 'the standby to read Clusters' });

  const { metadata } = await space.deployment();
  await client.mergePatch(kinds.machineDeployment, metadata, { metadata: { finalizers: null } });
  await client.delete(kinds.machineDeployment, metadata);
  await client.delete(kinds.cluster, { namespace: space.name, name: 'alpha' });
  expect(space.takeRequests()).not.toContain('PUT leases');
  await client.mergePatch(lease, key, { spec: { holderIdentity: '' } });
  await waitFor(async () => (await client.get(lease, key)).spec.holderIdentity, { description: 'a new leader' });
  // The same watch brings this Cluster, so by the time that it is reconciled the deletion has arrived.
  await space.create(buildCluster('later'));
  await space.reconciled('later');
  const aboutAlpha = world.proxy.requests.filter(({ write, path }) => write && path.includes('/alpha'));
  expect(aboutAlpha.map(({ method, path }) => `${method} ${path}`)).toEqual([]);
});
