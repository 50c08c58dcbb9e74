import { afterAll, beforeAll, expect, test } from 'vitest';
import { kinds } from '../../src/api/index.js';
import {
  buildClass,
  buildCluster,
  buildTemplates,
  type ManagementCluster,
  startManagementCluster,
} from '../support/management-cluster.js';

let management: ManagementCluster;
beforeAll(async () => {
  management = await startManagementCluster();
});
afterAll(() => management?.stop());

test('the webhooks fail closed while the controller is down, and a restarted controller carries on', async () => {
  const space = await management.namespace();
  await space.create(...Object.values(buildTemplates()), buildClass(), buildCluster('alpha'));
  await space.reconciled('alpha');
  const scale = () =>
    space.edit(kinds.cluster, 'alpha', ({ spec }) => (spec.topology.workers.machineDeployments[0].replicas = 5));

  await management.controller.kill();
  await expect(scale()).rejects.toThrow('failed calling webhook');

  await management.controller.restart();
  await scale();
  await space.reconciled('alpha');
  expect(await space.list(kinds.machineDeployment)).toMatchObject([{ spec: { replicas: 5 } }]);
});
