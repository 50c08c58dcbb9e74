import assert from 'node:assert/strict';
import { test } from 'node:test';
import { getField, render } from 'topologist/extension';
import extension from './extension.js';

test('workers use their override, and the control plane the default', async () => {
  const objects = await render(extension, { files: ['example'] });
  const ntpOf = (kind: string, path: string) =>
    objects.filter((object) => object.kind === kind).map((object) => getField(object, path));

  assert.deepEqual(ntpOf('KubeadmConfigTemplate', 'spec.template.spec.ntp'), [
    { enabled: true, servers: ['edge.example.com'] },
  ]);
  assert.deepEqual(ntpOf('KubeadmControlPlane', 'spec.kubeadmConfigSpec.ntp'), [
    { enabled: true, servers: ['time.example.com'] },
  ]);
});
