import { describe, expect, it } from 'vitest';
import { patchRequest } from '../../test/extension/requests.js';
import extension from './extension.js';

const refusal = async (settings, topology = {}) =>
  (await extension.call('ValidateTopology', 'validate', patchRequest({ settings, ...topology }))).message;

describe('the topology policy', () => {
  it('allows anything without settings', async () => {
    expect(await refusal({}, { version: 'v1.10.0', workers: [{ replicas: 999 }] })).toBeUndefined();
  });

  it.each([
    ['v1.33.9', true],
    ['v1.34.2+vendor.1', true],
    ['v1.34.20', false],
    ['v1.330.0', false],
    ['v1.33.0-rc.1', false],
  ])('takes %s as allowed: %s', async (version, allowed) => {
    expect(await refusal({ allowedVersions: 'v1.33, v1.34.2' }, { version })).toBe(
      allowed ? undefined : `Kubernetes ${version} is not allowed: use v1.33 or v1.34.2`,
    );
  });

  it('lists every limit that is passed, counting pools and what the autoscaler may add', async () => {
    const metadata = { annotations: { 'cluster.x-k8s.io/cluster-api-autoscaler-node-group-max-size': '30' } };
    const workers = [{ replicas: 10 }, { name: 'spot', kind: 'MachinePool', metadata }];
    const settings = { controlPlaneReplicas: '3,5', maxReplicasPerGroup: '10', maxWorkers: '39' };
    expect((await refusal(settings, { workers, controlPlaneReplicas: 2 })).split('; ')).toEqual([
      'the control plane has 2 replicas: use 3 or 5',
      'MachinePool spot can have 30 replicas: the limit is 10',
      'the cluster can have 40 workers: the limit is 39',
    ]);
  });

  it('refuses a setting that it does not understand', async () => {
    expect(await refusal({ maxWorkers: 'ten' })).toBe('settings.maxWorkers: must be a whole number');
    expect(await refusal({ maxWorker: '10' })).toContain('"maxWorker"');
  });
});
