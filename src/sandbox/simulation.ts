import { join } from 'node:path';
import type { Kind } from '../kube/object.js';
import { type ControlPlane, freePort, type ManagedProcess, startProcess } from '../testing/index.js';
import { packagePath } from './controller.js';

export interface SimulatedKinds {
  infrastructure: readonly Kind[];
  controlPlane: readonly Kind[];
}

/** Starts the simulated provider, and resolves once it is ready. The kinds must be served already. */
export async function startSimulation(
  plane: ControlPlane,
  { infrastructure, controlPlane }: SimulatedKinds,
  paceMs: number,
  signal?: AbortSignal,
): Promise<ManagedProcess> {
  const health = `127.0.0.1:${await freePort()}`;
  const spell = ({ apiVersion, kind }: Kind) => [kind, ...apiVersion.split('/').reverse()].join('.');
  const args = [
    packagePath('dist/extensions/simulated-provider/main.js'),
    `--kubeconfig=${plane.kubeconfigPath}`,
    `--workload-kubeconfig=${plane.kubeconfigPath}`,
    `--health-address=${health}`,
    `--pace-ms=${paceMs}`,
    ...infrastructure.map((kind) => `--infrastructure=${spell(kind)}`),
    ...controlPlane.map((kind) => `--control-plane=${spell(kind)}`),
  ];
  const provider = startProcess(process.execPath, args, {
    name: 'the simulated provider',
    logPath: join(plane.directory, 'simulated-provider.log'),
  });
  await provider.waitUntilReady(async () => (await fetch(`http://${health}/readyz`)).ok, signal);
  return provider;
}
