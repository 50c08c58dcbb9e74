import { Extension, getField, mutator, render, setField, validator } from 'topologist/extension';
import { describe, expect, it } from 'vitest';
import { z } from 'zod';
import nodeSettings from '../../extensions/node-settings/extension.js';
import { kinds } from '../../src/api/index.js';
import { buildClass, buildCluster, buildTemplates } from '../support/builders.js';

const variables = { size: z.enum(['small', 'large']).default('large') };
const extension = new Extension()
  .discoverVariables('variables', variables)
  .generatePatches('patch', [
    mutator({ role: 'workerMachine', variables }, ({ spec, variables, settings }) =>
      setField(spec, 'size', `${settings.family}.${variables.size}`),
    ),
  ])
  .validateTopology('validate', [
    validator({}, ({ workers, refuse }) => void (workers.length > 0 || refuse('no workers'))),
  ])
  .on('BeforeClusterCreate', 'never', () => ({ retryAfterSeconds: 5 }));

const external = {
  discoverVariablesExtension: 'variables.sizes',
  generatePatchesExtension: 'patch.sizes',
  validateTopologyExtension: 'validate.sizes',
};
const objects = (...more) => [
  ...Object.values(buildTemplates()),
  buildClass((spec) => Object.assign(spec, { patches: [{ name: 'sizes', external }] })),
  {
    ...kinds.extensionConfig,
    metadata: { name: 'sizes' },
    spec: { clientConfig: { url: 'https://a' }, settings: { family: 'm7' } },
  },
  buildCluster(),
  ...more,
];
const withTopology = (fields) => objects(buildCluster('alpha', (topology) => Object.assign(topology, fields)));

describe('rendering through an extension', () => {
  it('reads a class and a cluster from YAML, and gives the same objects every time', async () => {
    const input = { files: ['deploy/examples/sandbox'] };
    const rendered = await render(nodeSettings, input);
    const controlPlane = rendered.find(({ kind }) => kind === 'KubeadmControlPlane');
    expect(getField(controlPlane, 'spec.kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs')).toContainEqual({
      name: 'audit-log-maxsize',
      value: '100',
    });
    expect(await render(nodeSettings, input)).toEqual(rendered);
  });

  it("uses discovered defaults and an ExtensionConfig's settings, and calls no lifecycle hook", async () => {
    const machines = (await render(extension, { objects: objects() })).filter(
      ({ kind }) => kind === 'TestMachineTemplate',
    );
    expect(machines.map((each) => getField(each, 'spec.template.spec.size'))).toEqual(['medium', 'm7.large']);
  });

  it.each([
    [
      withTopology({ variables: [{ name: 'size', value: 'huge' }] }),
      /Cluster .*alpha: spec.topology.variables\[size\]/,
    ],
    [withTopology({ workers: undefined }), /validate.sizes refused: no workers/],
    [withTopology({ classRef: { name: 'other' } }), /ClusterClass default\/other is not among/],
    [objects({ ...buildCluster(), apiVersion: 'cluster.x-k8s.io/v1beta1' }), /apiVersion must be/],
    [objects().slice(1), /TestClusterTemplate/],
    [[], /no Cluster/],
  ])('says what is wrong (%#)', async (objects, reason) => {
    await expect(render(extension, { objects })).rejects.toThrow(reason);
  });
});
