import { describe, expect, it } from 'vitest';
import { parse } from 'yaml';
import { patched, patchRequest, specsAfter } from '../../test/extension/requests.js';
import extension from './extension.js';

const everything = {
  proxy: { http: 'http://user:p%40ss@proxy.example.com:3128', noProxy: ['.example.com'] },
  registryMirrors: [
    { registry: 'registry.example.com', endpoints: ['https://a.example.com', 'https://b.example.com/v2'] },
    { registry: '_default', endpoints: ['https://c.example.com'] },
  ],
  audit: { level: 'Request' },
};
const specs = (values, rest = {}) => specsAfter(extension, 'patches', patchRequest({ values, ...rest }));
const content = ({ files }, name) => files.find(({ path }) => path.includes(name))?.content;

describe('node settings', () => {
  it('patch nothing until a variable is set', async () => {
    expect((await extension.call('GeneratePatches', 'patches', patchRequest())).items).toEqual([]);
  });

  it("send every node through the proxy, except to the cluster's own networks", async () => {
    const network = { pods: ['192.168.0.0/16'], serviceDomain: 'k8s.test' };
    const { 'blue-bootstrap': worker, 'control-plane': controlPlane } = await specs(
      { proxy: everything.proxy },
      { network },
    );
    expect(content(worker, 'containerd.service.d').split('\n')).toEqual([
      '[Service]',
      'Environment="HTTP_PROXY=http://user:p%%40ss@proxy.example.com:3128"',
      'Environment="HTTPS_PROXY=http://user:p%%40ss@proxy.example.com:3128"',
      'Environment="NO_PROXY=localhost,127.0.0.1,.svc,.k8s.test,192.168.0.0/16,.example.com"',
      '',
    ]);
    expect(worker.preKubeadmCommands).toEqual([
      'systemctl daemon-reload',
      'systemctl restart containerd',
      'echo class',
    ]);
    expect(controlPlane.kubeadmConfigSpec.files).toEqual(worker.files);
  });

  it('write a hosts.toml for each registry, whatever their order', async () => {
    const { registryMirrors } = everything;
    const result = await specs({ registryMirrors });
    expect(content(result['blue-bootstrap'], '/certs.d/_default/')).toBe(
      '[host."https://c.example.com"]\n  capabilities = ["pull", "resolve"]\n',
    );
    expect(await specs({ registryMirrors: registryMirrors.toReversed() })).toEqual(result);
  });

  it('turn on the audit log of the control plane only, without the bodies of Secrets', async () => {
    const result = await specs({ audit: everything.audit });
    const config = result['control-plane'].kubeadmConfigSpec;
    expect(config.clusterConfiguration.apiServer.extraArgs).toContainEqual({ name: 'audit-log-maxage', value: '30' });
    const { rules } = parse(content(config, 'policy.yaml'));
    expect(rules.map(({ level }) => level)).toEqual(['None', 'Metadata', 'Request']);
    expect(rules[1].resources[0].resources).toContain('secrets');
    expect(result['blue-bootstrap'].files).toBeUndefined();
  });

  it('write flags as a map for a v1beta1 control plane', async () => {
    const request = patchRequest({ values: { audit: {} } });
    request.items[1].object.apiVersion = 'controlplane.cluster.x-k8s.io/v1beta1';
    const { kubeadmConfigSpec } = (await specsAfter(extension, 'patches', request))['control-plane'];
    expect(kubeadmConfigSpec.clusterConfiguration.apiServer.extraArgs).toMatchObject({ 'audit-log-maxsize': '100' });
  });

  it.each([
    [{ proxy: { http: 'http://proxy"\nExecStartPre=/bin/false' } }, 'proxy.http'],
    [{ proxy: { http: 'http://proxy', noProxy: ['{{ ds }}'] } }, 'proxy.noProxy[0]'],
    [{ registryMirrors: [{ registry: '../..', endpoints: ['https://a'] }] }, 'registryMirrors[0].registry'],
  ])('refuse text that would not stay text (%#)', async (values, field) => {
    await expect(specs(values)).rejects.toThrow(`variable ${field}: must be`);
  });

  it('change nothing the second time, and refuse a later patch that writes one of their files again', async () => {
    const request = patchRequest({ values: everything });
    const once = patched(request, await extension.call('GeneratePatches', 'patches', request));
    expect((await extension.call('GeneratePatches', 'patches', once)).items).toEqual([]);
    const { files } = once.items[3].object.spec.template.spec;
    files.push({ ...files[0], append: true });
    expect((await extension.call('ValidateTopology', 'validate', once)).status).toBe('Success');
    files.push(files[0]);
    expect((await extension.call('ValidateTopology', 'validate', once)).message).toBe(
      `KubeadmConfigTemplate of MachineDeployment blue writes ${files[0].path} twice`,
    );
  });
});
