import { readFile } from 'node:fs/promises';
import { parseArgs } from 'node:util';
import { type Kind, Manager, messageOf, withoutManagedFields } from 'topologist/core';
import { kinds } from './api.js';
import { simulateControlPlane } from './control-plane.js';
import { simulateInfrastructure } from './infrastructure.js';
import { WorkloadNodes } from './nodes.js';
import { simulateWorkers } from './workers.js';

const MAX_PACE_MS = 120_000;

function parseKind(flag: string, text: string): Kind {
  const [, kind, version, group] = /^([A-Za-z][A-Za-z0-9]*)\.([a-z0-9-]+)\.([a-z0-9.-]+)$/.exec(text) ?? [];
  if (!kind) throw new Error(`--${flag} ${JSON.stringify(text)} is not KIND.VERSION.GROUP`);
  return { apiVersion: `${group}/${version}`, kind };
}

try {
  const { values } = parseArgs({
    options: {
      infrastructure: { type: 'string', multiple: true, default: [] },
      'control-plane': { type: 'string', multiple: true, default: [] },
      'pace-ms': { type: 'string', default: '2000' },
      'workload-kubeconfig': { type: 'string' },
      namespace: { type: 'string' },
      'health-address': { type: 'string' },
      kubeconfig: { type: 'string' },
    },
  });
  const infrastructures = values.infrastructure.map((text) => parseKind('infrastructure', text));
  const controlPlanes = values['control-plane'].map((text) => parseKind('control-plane', text));
  if (infrastructures.length + controlPlanes.length === 0) {
    throw new Error('name the kinds to simulate with --infrastructure or --control-plane');
  }
  const paceMs = Number(values['pace-ms']);
  if (!/^\d+$/.test(values['pace-ms']) || paceMs > MAX_PACE_MS) {
    throw new Error(`--pace-ms must be a whole number from 0 to ${MAX_PACE_MS}`);
  }
  const workload = values['workload-kubeconfig'];
  const nodes = workload === undefined ? undefined : await WorkloadNodes.at(await readFile(workload, 'utf8'));
  const manager = await Manager.create({
    kubeconfig: values.kubeconfig,
    healthAddress: values['health-address'],
    cache: { namespace: values.namespace, transform: withoutManagedFields },
    client: { fieldManager: 'simulated-provider' },
  });
  manager.log.warn('this is a simulation: it reports machines and infrastructure that do not exist');
  const simulation = { manager, paceMs, nodes };
  for (const kind of infrastructures) simulateInfrastructure(simulation, kind);
  for (const kind of controlPlanes) simulateControlPlane(simulation, kind);
  for (const kind of [kinds.machineDeployment, kinds.machinePool]) simulateWorkers(simulation, kind, controlPlanes);
  await manager.run().finally(() => nodes?.close());
} catch (error) {
  console.error(`simulated-provider: ${messageOf(error)}`);
  process.exitCode = 1;
}
