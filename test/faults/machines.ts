import { setTimeout as sleep } from 'node:timers/promises';
import { kinds, labels } from '../../src/api/index.js';
import { withOwner } from '../../src/core/index.js';
import { waitFor } from '../../src/testing/index.js';
import { providerKinds } from '../support/builders.js';
import { canReleaseTemplates, idOf, type Ledger, revisionOf, versionOf } from './ledger.js';
import type { Random } from './random.js';
import { CLUSTER } from './scenario.js';

const LONGEST_ROLLOUT_MS = 600;

/**
 * Plays the control plane's provider and Cluster API's MachineDeployment controller with as few requests as will do, so
 * that hundreds of seeds are affordable. `reach` is told of each version when it is asked for, and just before it runs.
 */
export function playMachines(ledger: Ledger, user, random: Random, reach: (milestone: string) => void, fail) {
  const groups = new Map<string, { revision?: string; version?: string; sets: number; work: Promise<void> }>();
  let unfinished = 0;

  async function rollDeployment(deployment, number: number, isNewVersion: boolean): Promise<void> {
    const { metadata, spec } = deployment;
    const setName = (each: number) => `${metadata.name}-set${each}`;
    const own = { ...spec.template.metadata.labels, [labels.machineDeploymentName]: metadata.name };
    const child = (kind, name: string, spec: object) => {
      const object = { ...kind, metadata: { namespace: metadata.namespace, name, labels: own }, spec };
      return user.create(withOwner(object, deployment));
    };
    const { clusterName, selector, template } = spec;
    await child(kinds.machineSet, setName(number), { clusterName, selector, template });
    if (number === 1) return child(kinds.machine, metadata.name, template.spec);
    if (isNewVersion) reach(`${metadata.labels[labels.deploymentName]} runs ${versionOf(deployment)}`);
    await user.patch(kinds.machine, metadata.name, { spec: template.spec });
    // A real set lives for minutes, which leaves the controller time to add its finalizer.
    const old = () => ledger.objects.get(idOf({ ...kinds.machineSet, name: setName(number - 1) }));
    await waitFor(() => canReleaseTemplates(old()), { description: "a MachineSet's finalizer", timeoutMs: 300_000 });
    await user.delete(kinds.machineSet, setName(number - 1));
  }

  async function rollControlPlane({ metadata, spec }, _number: number, isNewVersion: boolean): Promise<void> {
    if (!isNewVersion) return;
    reach(`the control plane runs ${spec.version}`);
    const status = { version: spec.version, initialization: { controlPlaneInitialized: true } };
    await user.patch(providerKinds.controlPlane, metadata.name, { status }, { subresource: 'status' });
  }

  ledger.onChange = (object) => {
    const isControlPlane = object.kind === providerKinds.controlPlane.kind;
    if (!isControlPlane && object.kind !== kinds.machineDeployment.kind) return;
    const group = groups.get(idOf(object)) ?? { sets: 0, work: Promise.resolve() };
    if (object.metadata.labels[labels.clusterName] !== CLUSTER || group.revision === revisionOf(object)) return;
    const [version, sets] = [versionOf(object), group.sets + 1];
    const isNewVersion = version !== group.version;
    const name = object.metadata.labels[labels.deploymentName] ?? 'the control plane';
    // The first workers are created side by side, in any order.
    if (isNewVersion && (isControlPlane || sets > 1)) reach(`${name} is asked for ${version}`);
    unfinished++;
    const work = group.work
      .then(() => sleep(random.between(0, LONGEST_ROLLOUT_MS)))
      .then(() => (isControlPlane ? rollControlPlane : rollDeployment)(object, sets, isNewVersion))
      .catch(fail)
      .finally(() => unfinished--);
    groups.set(idOf(object), { revision: revisionOf(object), version, sets, work });
  };
  return { isIdle: () => unfinished === 0 };
}
