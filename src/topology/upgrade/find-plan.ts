import type { ExtensionCaller } from '../../api/hooks/index.js';
import { TopologyError } from '../error.js';
import { clusterForHooks } from '../lifecycle.js';
import { topologyOf } from '../objects.js';
import { controlPlaneVersion, workerVersion } from '../progress.js';
import { CONTROL_PLANE } from '../roles.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { isSameVersion } from '../version.js';
import {
  completeUpgradePlan,
  controlPlaneSteps,
  oldestWorkerVersion,
  type UpgradePlan,
  type UpgradeSpan,
} from './plan.js';

export interface Route extends UpgradePlan {
  /** The version of the oldest worker group. */
  workersFrom: string | undefined;
}

async function propose(
  span: UpgradeSpan,
  { cluster, blueprint }: Snapshot,
  extensions: ExtensionCaller | undefined,
): Promise<UpgradePlan> {
  const { upgrade, kubernetesVersions } = blueprint.clusterClass.spec;
  const handler = upgrade?.external?.generateUpgradePlanExtension;
  if (!handler) return { controlPlane: controlPlaneSteps(span, kubernetesVersions), workers: [] };
  if (!extensions) throw new TopologyError(`the upgrade plan comes from ${handler}, but the RuntimeSDK gate is off`);
  const reply = await extensions.call('GenerateUpgradePlan', handler, {
    cluster: clusterForHooks(cluster),
    fromControlPlaneKubernetesVersion: span.controlPlane,
    fromWorkersKubernetesVersion: span.workers,
    toKubernetesVersion: span.target,
  });
  const versions = (steps: { version: string }[] = []): string[] => steps.map(({ version }) => version);
  return { controlPlane: versions(reply.controlPlaneUpgrades), workers: versions(reply.workersUpgrades) };
}

/** The way from the versions that exist to the topology's. */
export async function findRoute(snapshot: Snapshot, extensions: ExtensionCaller | undefined): Promise<Route> {
  const object = snapshot.current.objects.get(CONTROL_PLANE);
  if (!object) return { controlPlane: [], workers: [], workersFrom: undefined };
  const target = topologyOf(snapshot.cluster).version;
  const controlPlane = controlPlaneVersion(object);
  const versions = snapshot.current.workers.flatMap((worker) => workerVersion(worker.object) ?? []);
  const workers = oldestWorkerVersion(versions, controlPlane);
  const arrived = isSameVersion(controlPlane, target) && isSameVersion(workers ?? target, target);
  if (arrived) return { controlPlane: [], workers: [], workersFrom: workers };
  const span = { target, controlPlane, workers };
  return { ...completeUpgradePlan(span, await propose(span, snapshot, extensions)), workersFrom: workers };
}
