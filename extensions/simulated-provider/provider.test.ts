import { afterAll, beforeAll, expect, test } from 'vitest';
import { kinds, labels } from '../../src/api/index.js';
import { waitFor } from '../../src/testing/index.js';
import {
  buildClass,
  buildCluster,
  buildTemplates,
  providerKinds,
  startManagementCluster,
} from '../../test/support/management-cluster.js';
import { settled, startSimulatedProvider } from '../../test/support/simulated-provider.js';

let management;
let provider;

beforeAll(async () => {
  management = await startManagementCluster({ controllerArgs: ['--standalone'], garbageCollector: true });
  provider = await startSimulatedProvider(management);
});

afterAll(async () => {
  await provider?.stop();
  await management?.stop();
});

async function createCluster(change?) {
  const space = await management.namespace();
  await space.create(...Object.values(buildTemplates()), buildClass(), buildCluster('alpha', change));
  return space;
}

const withPool = (topology) => {
  topology.workers.machinePools = [{ class: 'pool', name: 'batch', replicas: 1 }];
};
const ofAlpha = `${labels.clusterName}=alpha`;
const conditionOf = (object, type) => object?.status?.conditions?.find((condition) => condition.type === type);
const namesOf = (objects) => objects.map(({ metadata }) => metadata.name).sort();

function setWorkerTemplate(space, fields) {
  return space.edit(providerKinds.machineTemplate, 'standard-worker', ({ spec }) => {
    spec.template.spec = { size: 'small', ...fields };
  });
}

function deploymentWith(space, type, expected) {
  return waitFor(async () => {
    const [deployment] = await space.list(kinds.machineDeployment);
    expect(conditionOf(deployment, type)).toMatchObject(expected);
    return deployment;
  });
}

test('a cluster comes up, upgrades its control plane before its workers across a restart, and leaves nothing', async () => {
  const space = await createCluster(withPool);
  await settled(space, 'alpha');
  const { status, spec } = await space.get(kinds.cluster, 'alpha');
  expect(status).toMatchObject({ phase: 'Provisioned', initialization: { controlPlaneInitialized: true } });
  expect(spec.controlPlaneEndpoint).toEqual({ host: 'alpha.simulated.invalid', port: 6443 });
  expect(await space.list(kinds.machine)).toHaveLength(4);

  await space.edit(kinds.cluster, 'alpha', (cluster) => {
    cluster.spec.topology.version = 'v1.34.0';
  });
  await provider.restart();
  const [controlPlane] = await settled(space, 'alpha');
  expect(controlPlane.status).toMatchObject({ version: 'v1.34.0', versions: [{ version: 'v1.34.0', replicas: 1 }] });
  const machines = await space.list(kinds.machine);
  expect(machines.map((machine) => machine.status.nodeInfo.kubeletVersion)).toEqual(Array(4).fill('v1.34.0'));
  const nodes = () => management.client.list({ apiVersion: 'v1', kind: 'Node' });
  await waitFor(async () => (await nodes()).map((node) => node.status.nodeInfo.kubeletVersion).join() === 'v1.34.0');
  const dueOf = ({ metadata }) => metadata.annotations['topologist/simulated-due'];
  const [first] = machines.toSorted((left, right) => dueOf(left).localeCompare(dueOf(right)));
  expect(first.metadata.labels).toHaveProperty([labels.controlPlane]);

  await management.client.delete(kinds.cluster, { namespace: space.name, name: 'alpha' });
  const all = [
    kinds.machine,
    kinds.machineSet,
    kinds.machineDeployment,
    kinds.machinePool,
    ...Object.values(providerKinds),
  ];
  await waitFor(async () => (await space.list(kinds.cluster)).length === 0);
  expect(await nodes()).toEqual([]);
  await waitFor(async () => {
    expect(namesOf((await Promise.all(all.map((kind) => space.list(kind, ofAlpha)))).flat())).toEqual([]);
    return true;
  });
});

test('a bad template fails one new machine and spares the old; mending it rolls and frees the old templates', async () => {
  const space = await createCluster();
  await settled(space, 'alpha');
  const workers = () => space.list(kinds.machine, labels.machineDeploymentName);
  const original = namesOf(await workers());

  await setWorkerTemplate(space, { simulate: 'fail' });
  const failed = await deploymentWith(space, 'Available', { status: 'False', reason: 'SimulatedFailure' });
  expect(conditionOf(failed, 'Available').message).toContain('spec.template.spec.simulate is "fail"');
  expect(failed.status).toMatchObject({ phase: 'Failed', replicas: 3, upToDateReplicas: 1, readyReplicas: 2 });
  expect(namesOf(await workers())).toEqual(expect.arrayContaining(original));

  await setWorkerTemplate(space, { size: 'large' });
  await deploymentWith(space, 'RollingOut', { status: 'False' });
  await settled(space, 'alpha');
  expect(namesOf(await workers()).filter((name) => original.includes(name))).toEqual([]);
  await waitFor(async () => {
    const templates = await space.list(providerKinds.machineTemplate, labels.deploymentName);
    expect(templates.map(({ spec }) => spec.template.spec)).toEqual([{ size: 'large' }]);
    expect(await space.list(kinds.machineSet)).toHaveLength(1);
    return true;
  });
});

test('a Cluster that is told to fail says why, and comes up once the annotation is gone', async () => {
  const space = await createCluster((_topology, cluster) => {
    cluster.metadata.annotations = { 'topologist/simulate': 'explode' };
  });
  await waitFor(async () => {
    const { message } = conditionOf(await space.get(kinds.cluster, 'alpha'), 'InfrastructureReady');
    return message.includes('Cluster alpha: the annotation topologist/simulate must be');
  });
  expect(await space.list(kinds.machine)).toEqual([]);
  await space.edit(kinds.cluster, 'alpha', ({ metadata }) => delete metadata.annotations['topologist/simulate']);
  expect(await settled(space, 'alpha')).toHaveLength(2);
});

test('a deleted Machine is replaced, and a removed pool takes its provider objects along', async () => {
  const space = await createCluster(withPool);
  await settled(space, 'alpha');
  const [victim] = await space.list(kinds.machine, labels.machineDeploymentName);
  await management.client.delete(kinds.machine, victim.metadata);
  await space.edit(kinds.cluster, 'alpha', ({ spec }) => delete spec.topology.workers.machinePools);
  await waitFor(async () => {
    expect(await space.list(kinds.machinePool)).toEqual([]);
    expect(await space.list(providerKinds.machinePool)).toEqual([]);
    expect(await space.list(kinds.machine, labels.machineDeploymentName)).toHaveLength(2);
    return true;
  });
  expect(namesOf(await space.list(kinds.machine))).not.toContain(victim.metadata.name);
});
