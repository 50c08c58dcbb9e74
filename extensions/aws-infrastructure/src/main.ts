import { parseArgs } from 'node:util';
import { Manager, messageOf, withoutManagedFields } from 'topologist/core';
import { crds } from './model.js';

try {
  const { values } = parseArgs({
    options: {
      'feature-gates': { type: 'string', default: 'ExternalResourceGC=true' },
      'print-crds': { type: 'boolean' },
      'leader-elect': { type: 'boolean' },
      namespace: { type: 'string' },
      'health-address': { type: 'string' },
      kubeconfig: { type: 'string' },
    },
  });
  const [, collects] = /^ExternalResourceGC=(true|false)$/.exec(values['feature-gates']) ?? [];
  if (!collects) throw new Error('--feature-gates must be ExternalResourceGC=true or ExternalResourceGC=false');
  if (values['print-crds']) {
    console.log(JSON.stringify({ apiVersion: 'v1', kind: 'List', items: crds() }, null, 2));
  } else {
    const { namespace } = values;
    const { addAwsController } = await import('./controller.js');
    const manager = await Manager.create({
      kubeconfig: values.kubeconfig,
      healthAddress: values['health-address'],
      leaderElection: values['leader-elect']
        ? { name: ['aws-infrastructure', namespace].filter(Boolean).join('.') }
        : undefined,
      cache: { namespace, transform: withoutManagedFields },
      client: { fieldManager: 'aws-infrastructure' },
    });
    addAwsController(manager, { ExternalResourceGC: collects === 'true' });
    await manager.run();
  }
} catch (error) {
  console.error(`aws-infrastructure: ${messageOf(error)}`);
  process.exitCode = 1;
}
