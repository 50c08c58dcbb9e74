import assert from 'node:assert/strict';
import { readFileSync } from 'node:fs';
import { test } from 'node:test';
import { getField } from 'topologist/extension';
import { parseObjects, renderTopology } from 'topologist/topology';
import extension from './extension.js';

const EXTENSION_CONFIG = 'my-extension';

test('workers use their override, and the control plane the default', async () => {
  const example = parseObjects(readFileSync('example.yaml', 'utf8'));
  const { objects } = await renderTopology(example, { extensions: { [EXTENSION_CONFIG]: extension } });

  const workers = getField(objects['machineDeployment/edge/bootstrap'], 'spec.template.spec.ntp');
  assert.deepEqual(workers, { enabled: true, servers: ['edge.example.com'] });
  const controlPlane = getField(objects.controlPlane, 'spec.kubeadmConfigSpec.ntp');
  assert.deepEqual(controlPlane, { enabled: true, servers: ['time.example.com'] });
});
