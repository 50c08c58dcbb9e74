import { parseArgs } from 'node:util';
import { Manager, messageOf } from 'topologist/core';
import { addTraefikController } from './controller.js';

try {
  const { values } = parseArgs({
    options: {
      output: { type: 'string', default: '' },
      'ingress-class': { type: 'string', default: 'traefik' },
      'allow-external-names': { type: 'boolean' },
      'health-address': { type: 'string' },
      kubeconfig: { type: 'string' },
    },
  });
  const { output, kubeconfig } = values;
  if (!/\.ya?ml$/.test(output)) throw new Error('--output must name the .yaml file that Traefik watches');
  // No election: each Traefik has its own copy of this controller beside it.
  const manager = await Manager.create({ kubeconfig, healthAddress: values['health-address'] });
  addTraefikController(manager, {
    output,
    ingressClass: values['ingress-class'],
    allowExternalNames: values['allow-external-names'],
  });
  await manager.run();
} catch (error) {
  console.error(`traefik-ingress: ${messageOf(error)}`);
  process.exitCode = 1;
}
