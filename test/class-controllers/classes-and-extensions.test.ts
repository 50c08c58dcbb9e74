import { describe, expect, it } from 'vitest';
import { permissiveCrd } from '../../src/api/index.js';
import { annotations, kinds, labels } from '../../src/api/names.js';
import { registerClusterClassController } from '../../src/controllers/cluster-class/index.js';
import { registerExtensionConfigController } from '../../src/controllers/extension-config/index.js';
import { installCrds, waitFor } from '../../src/testing/index.js';
import { buildClass, buildTemplates, buildVariable, providerKinds } from '../support/builders.js';
import { startExtension } from './extension-server.js';
import { useHarness } from './harness.js';

const harness = useHarness();
const PARTS = [registerExtensionConfigController, registerClusterClassController];
const zone = buildVariable('zone', { type: 'string' });

async function setUp(settings = {}) {
  const space = await harness.namespace();
  const start = () => harness.run(PARTS, { settings: { namespace: space.name, ...settings } });
  const context = await start();
  await space.create(...Object.values(buildTemplates()));
  const condition = (type, status, name = 'standard') =>
    harness.condition(kinds.clusterClass, { namespace: space.name, name }, type, status);
  return { space, context, start, condition };
}

const discovering = (config) =>
  buildClass((spec) => {
    const external = { generatePatchesExtension: `x.${config}`, discoverVariablesExtension: `vars.${config}` };
    spec.variables = [zone];
    spec.patches = [{ name: 'vendor', external: { ...external, settings: { tier: 'gold' } } }];
  });
const discovered = (name, status) => harness.condition(kinds.extensionConfig, name, 'Discovered', status);

describe('the ClusterClass controller', () => {
  it('makes every class an owner of the templates that they share, and again when an owner is lost', async () => {
    const { space, condition } = await setUp();
    const names = ['a', 'b', 'c'];
    await Promise.all(names.map((name) => space.create({ ...buildClass(), metadata: { name } })));
    for (const name of names) await condition('RefVersionsUpToDate', 'True', name);
    const ownersOf = async ({ apiVersion, kind, metadata }) =>
      (await space.find({ apiVersion, kind }, metadata.name)).metadata.ownerReferences?.map(({ name }) => name).sort();
    for (const template of Object.values(buildTemplates())) expect(await ownersOf(template)).toEqual(names);

    await space.patch(providerKinds.machinePoolTemplate, 'standard-pool', { metadata: { ownerReferences: null } });
    await waitFor(async () => (await ownersOf(buildTemplates().pool))?.length === 3);
  });

  it('names a missing kind or template, and goes on when they arrive and when their version is outdated', async () => {
    const { space, condition } = await setUp();
    const late = { apiVersion: 'late.example.com/v1', kind: 'LateClusterTemplate' };
    await space.create(buildClass((spec) => Object.assign(spec.infrastructure.templateRef, late)));
    const waiting = await condition('RefVersionsUpToDate', 'Unknown');
    expect(waiting.condition.message).toMatch(/^spec.infrastructure.templateRef: .*LateClusterTemplate/);
    expect(waiting.object.status.observedGeneration).toBeUndefined();

    const crd = permissiveCrd(late);
    await installCrds(harness.plane, [crd]);
    await waitFor(async () =>
      (await condition('RefVersionsUpToDate', 'Unknown')).condition.message.includes('not exist'),
    );
    await space.create({ ...late, metadata: { name: 'standard' } });
    expect((await condition('RefVersionsUpToDate', 'True')).object.status.observedGeneration).toBe(1);

    const newer = { metadata: { labels: { [labels.contractV1Beta2]: 'v1_v2' } } };
    await harness.client.mergePatch(kinds.customResourceDefinition, crd.metadata.name, newer);
    const { object, condition: outdated } = await condition('RefVersionsUpToDate', 'False');
    expect(outdated.message).toContain('late.example.com/v2');
    expect(object.status.deprecated.v1beta1.conditions).toContainEqual(
      expect.objectContaining({ type: 'RefVersionsUpToDate', reason: 'OutdatedRefVersions', severity: 'Warning' }),
    );
  });

  it('leaves alone a class that is paused or belongs to another shard', async () => {
    const { space, condition } = await setUp({ watchFilter: 'blue' });
    const metadata = { labels: { [labels.watchFilter]: 'blue' }, annotations: { [annotations.paused]: '' } };
    await space.create({ ...buildClass(), metadata: { name: 'foreign' } });
    await space.create({ ...buildClass(), metadata: { name: 'standard', ...metadata } });
    expect((await condition('Paused', 'True')).object.status.conditions).toHaveLength(1);

    await space.patch(kinds.clusterClass, 'standard', { metadata: { annotations: null } });
    expect((await condition('Paused', 'False')).object.status.observedGeneration).toBe(1);
    expect((await space.find(kinds.clusterClass, 'foreign')).status).toBeUndefined();
  });

  it('adds the variables of an extension that comes later, and writes nothing after a restart', async () => {
    const { space, context, start, condition } = await setUp();
    const extension = await startExtension(harness.client, 'later');
    extension.variables = [
      zone,
      buildVariable('disk', { type: 'integer', 'x-kubernetes-validations': [{ rule: 'self > 0' }] }),
    ];
    await space.create(discovering('later'));
    expect((await condition('VariablesReady', 'False')).condition.message).toContain('spec.patches[vendor]');

    await harness.client.create(extension.config);
    const { status } = (await condition('VariablesReady', 'True')).object;
    expect(status.variables.map(({ name, definitions }) => [name, ...definitions.map(({ from }) => from)])).toEqual([
      ['disk', 'vendor'],
      ['zone', 'inline', 'vendor'],
    ]);
    expect(extension.requests.at(-1)).toMatchObject({ settings: { tier: 'gold' } });

    await context.manager.stop();
    harness.takeRequests();
    extension.requests.length = 0;
    const restarted = await start();
    await waitFor(() => new Set(extension.requests.map(({ kind }) => kind)).size === 2);
    await restarted.manager.stop();
    expect(harness.takeWrites()).toEqual([]);
  });

  it.each([
    ['conflict', 'differ between inline and vendor', buildVariable('zone', { type: 'integer' })],
    ['invalid', 'variables[a.b].name', buildVariable('a.b', { type: 'string' })],
    ['oversized', 'the API server refuses', buildVariable('n'.repeat(300), { type: 'string' })],
  ])('reports discovered variables that cannot be used: %s', async (name, words, variable) => {
    const { space, condition } = await setUp();
    const extension = await startExtension(harness.client, name);
    extension.variables = [variable];
    await harness.client.create(extension.config);
    await discovered(name, 'True');
    await space.create(discovering(name));
    await waitFor(async () => (await condition('VariablesReady', 'False')).condition.message.includes(words));
    expect((await space.find(kinds.clusterClass, 'standard')).status.observedGeneration).toBeUndefined();
  });
});

describe('the ExtensionConfig controller', () => {
  it('takes the CA from a Secret as it comes and changes, without listing or watching its data', async () => {
    const { space } = await setUp();
    const { config, url, caBundle } = await startExtension(harness.client, 'injected');
    const metadata = { name: 'injected', annotations: { [annotations.injectCaFromSecret]: `${space.name}/tls` } };
    await harness.client.create({ ...config, metadata, spec: { clientConfig: { url } } });
    expect((await discovered('injected', 'False')).condition.message).toContain(`${space.name}/tls`);

    await space.create({ ...kinds.secret, metadata: { name: 'tls' }, data: { 'ca.crt': caBundle } });
    const { object } = await discovered('injected', 'True');
    expect(object.status.handlers).toMatchObject([
      { name: 'vars.injected', timeoutSeconds: 10, failurePolicy: 'Fail' },
    ]);

    const other = await startExtension(harness.client, 'unused');
    await space.patch(kinds.secret, 'tls', { data: { 'ca.crt': other.caBundle } });
    expect((await discovered('injected', 'False')).object.spec.clientConfig.caBundle).toBe(other.caBundle);
    const collections = harness.proxy.requests.filter(({ path }) => path.endsWith('/secrets'));
    expect(new Set(collections.map(({ query }) => query.get('fieldSelector')))).toEqual(new Set(['metadata.name=tls']));
  });

  it('starts with the known handlers while their server hangs, and keeps them while it fails', async () => {
    const { space, context, start } = await setUp({ extensionConfigConcurrency: 1 });
    const [flaky, healthy] = [
      await startExtension(harness.client, 'flaky'),
      await startExtension(harness.client, 'ok'),
    ];
    await harness.client.create(flaky.config);
    await discovered('flaky', 'True');
    await context.manager.stop();

    flaky.hangs = true;
    const restarted = await start();
    const registered = () => restarted.callerFor(space.name).handlersOf('DiscoverVariables');
    expect(await registered()).toEqual(['vars.flaky']);
    await harness.client.create(healthy.config);
    await discovered('ok', 'True');

    Object.assign(flaky, { hangs: false, down: true }).hangUp();
    expect((await discovered('flaky', 'False')).object.status.handlers).toHaveLength(1);
    expect(await registered()).toContain('vars.flaky');
    await harness.client.delete(kinds.extensionConfig, 'flaky');
    await waitFor(async () => !(await registered()).includes('vars.flaky'));
  });
});
