import { describe, expect, it } from 'vitest';
import { finalizers, kinds, labels } from '../../src/api/names.js';
import { registerTemplateCleanup } from '../../src/controllers/template-cleanup/index.js';
import { waitFor } from '../../src/testing/index.js';
import { buildCluster, providerKinds } from '../support/builders.js';
import { useHarness } from './harness.js';

const harness = useHarness();
const { machineTemplate, bootstrapTemplate } = providerKinds;
const selector = { matchLabels: { group: 'web' } };

const refTo = ({ apiVersion, kind }, name) => ({ apiGroup: apiVersion.split('/')[0], kind, name });
const machines = (template) => ({
  spec: {
    clusterName: 'alpha',
    bootstrap: { configRef: refTo(bootstrapTemplate, 'join') },
    infrastructureRef: refTo(machineTemplate, template),
  },
});
const group = (kind, name, template, own = { [labels.owned]: '' }) => ({
  ...kind,
  metadata: { name, labels: { [labels.clusterName]: 'alpha', [labels.machineDeploymentName]: 'web', ...own } },
  spec: { clusterName: 'alpha', selector, template: machines(template) },
});

/** The deployment `web` has moved on from the template `v1`, which its set `web-1` still uses, to `v2`. */
async function setUp() {
  const space = await harness.namespace();
  const start = () => harness.run([registerTemplateCleanup], { settings: { namespace: space.name } });
  const context = await start();
  await space.create(
    buildCluster('alpha'),
    { ...bootstrapTemplate, metadata: { name: 'join' } },
    ...['v1', 'v2'].map((name) => ({ ...machineTemplate, metadata: { name } })),
    { ...kinds.machineHealthCheck, metadata: { name: 'web' }, spec: { clusterName: 'alpha', selector } },
    group(kinds.machineDeployment, 'web', 'v2'),
    group(kinds.machineSet, 'web-1', 'v1'),
  );
  const held = (kind, name) => waitFor(async () => (await space.find(kind, name)).metadata.finalizers);
  expect(await held(kinds.machineDeployment, 'web')).toEqual([finalizers.machineDeploymentTopology]);
  expect(await held(kinds.machineSet, 'web-1')).toEqual([finalizers.machineSetTopology]);
  const gone = (kind, name) => waitFor(async () => !(await space.find(kind, name)));
  const remove = (kind, name) => space.delete(kind, name).then(() => gone(kind, name));
  const remaining = async () => {
    const lists = [machineTemplate, bootstrapTemplate, kinds.machineHealthCheck].map((kind) =>
      harness.client.list(kind, { namespace: space.name }),
    );
    return (await Promise.all(lists)).flat().map(({ metadata }) => metadata.name);
  };
  return { space, context, start, held, gone, remove, remaining };
}

describe('template clean-up', () => {
  it('deletes each template with its last user, set first', async () => {
    const { remove, remaining } = await setUp();
    await remove(kinds.machineSet, 'web-1');
    expect(await remaining()).toEqual(['v2', 'join', 'web']);
    await remove(kinds.machineDeployment, 'web');
    expect(await remaining()).toEqual([]);
  });

  it('deletes each template with its last user, deployment first, even when the Cluster is gone', async () => {
    const { remove, remaining } = await setUp();
    await remove(kinds.machineDeployment, 'web');
    expect(await remaining()).toEqual(['v1', 'join']);
    await remove(kinds.cluster, 'alpha');
    await remove(kinds.machineSet, 'web-1');
    expect(await remaining()).toEqual([]);
  });

  it('keeps a template whose new user the cache does not show', async () => {
    const { space, context, remove, remaining } = await setUp();
    context.informers.machineDeployments.stop();
    await space.patch(kinds.machineDeployment, 'web', { spec: { template: machines('v1') } });
    await remove(kinds.machineSet, 'web-1');
    expect(await remaining()).toContain('v1');
  });

  it('waits while the Cluster is paused', async () => {
    const { space, context, start, gone, remaining } = await setUp();
    await space.patch(kinds.cluster, 'alpha', { spec: { paused: true } });
    await space.delete(kinds.machineSet, 'web-1');
    await waitFor(() => harness.takeRequests().some((request) => request.endsWith('/clusters/alpha')));
    await context.manager.stop();
    expect(await remaining()).toContain('v1');

    await start();
    await waitFor(() => harness.takeRequests().some((request) => request.endsWith('/clusters/alpha')));
    await space.patch(kinds.cluster, 'alpha', { spec: { paused: false } });
    await gone(kinds.machineSet, 'web-1');
    expect(await remaining()).not.toContain('v1');
  });

  it('holds on to the set until a failed deletion has succeeded', async () => {
    const { remove, remaining } = await setUp();
    harness.proxy.inject(({ method }) => method === 'DELETE' && { type: 'status', code: 500 }, 3);
    await remove(kinds.machineSet, 'web-1');
    expect(await remaining()).not.toContain('v1');
  });

  it('writes nothing for a restart, a change of status, or a set that no topology owns', async () => {
    const { space, context, start, held } = await setUp();
    await context.manager.stop();
    harness.takeRequests();
    const restarted = await start();
    await space.patch(kinds.machineSet, 'web-1', { status: { replicas: 4 } }, { subresource: 'status' });
    await space.create(group(kinds.machineSet, 'foreign', 'v2', {}), group(kinds.machineSet, 'web-2', 'v2'));
    await held(kinds.machineSet, 'web-2');
    await restarted.manager.stop();
    expect(harness.takeWrites()).toEqual([expect.stringMatching(/^PATCH .*\/web-2$/)]);
  });
});
