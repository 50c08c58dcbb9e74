import { mutator } from 'topologist/extension';
import { z } from 'zod';
import { everyNode, kubeadmConfig, writeFile } from './kubeadm.js';

const registry = z
  .string()
  .max(253)
  .regex(/^(_default|[a-z0-9][-a-z0-9.]*(:[0-9]+)?)$/, 'must be a host such as registry.example.com, or _default');
const endpoint = z
  .string()
  .max(512)
  .regex(/^https?:\/\/[-\w.:/[\]]+$/, 'must be like https://mirror.example.com');

export const mirrorVariables = {
  registryMirrors: z
    .array(
      z.object({
        registry: registry.describe('The registry in the names of images, or _default for all the others.'),
        endpoints: z.array(endpoint).min(1).max(10).describe('Tried in order, before the registry itself.'),
      }),
    )
    .max(50)
    .optional()
    .describe('Where containerd pulls images from.')
    .meta({ example: [{ registry: 'registry.example.com', endpoints: ['https://mirror.example.com'] }] }),
};

export const mirrors = mutator({ ...everyNode, variables: mirrorVariables }, (template) => {
  const { registryMirrors = [] } = template.variables;
  // Sorted, so that reordering the variable replaces no machine.
  for (const name of [...new Set(registryMirrors.map(({ registry }) => registry))].sort()) {
    const endpoints = registryMirrors.flatMap(({ registry, endpoints }) => (registry === name ? endpoints : []));
    const lines = [...new Set(endpoints)].flatMap((url) => [`[host."${url}"]`, '  capabilities = ["pull", "resolve"]']);
    writeFile(kubeadmConfig(template), `/etc/containerd/certs.d/${name}/hosts.toml`, '0644', lines);
  }
});
