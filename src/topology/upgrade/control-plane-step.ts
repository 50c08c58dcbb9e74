import { annotations } from '../../api/names.js';
import { TopologyError } from '../error.js';
import type { Lifecycle } from '../lifecycle.js';
import { describe, topologyOf } from '../objects.js';
import { controlPlanePhase, controlPlaneVersion } from '../progress.js';
import { CONTROL_PLANE } from '../roles.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import { isUpgrade, tryParseVersion } from '../version.js';
import type { Route } from './find-plan.js';

/** What the control plane does in this pass. */
export interface ControlPlaneStep {
  /** Its `spec.version` afterwards. */
  version: string;
  /** `starting` takes a new version now; `yielding` lets the workers catch up first. */
  state: 'stable' | 'provisioning' | 'upgrading' | 'starting' | 'yielding';
  /** It stays behind the topology's version for now, so its other changes wait too and it rolls once. */
  waits: boolean;
}

const STEP_HOOKS = ['AfterControlPlaneUpgrade', 'BeforeWorkersUpgrade', 'AfterWorkersUpgrade'] as const;

/** A step is recorded on the Cluster before the control plane is written. If that write failed, nothing is owed yet. */
function forgetUnstartedStep({ cluster }: Snapshot, version: string, lifecycle: Lifecycle): void {
  const step = cluster.metadata.annotations?.[annotations.upgradeStep];
  const unstarted = step && tryParseVersion(step) && isUpgrade(version, step);
  if (unstarted && lifecycle.owes('AfterControlPlaneUpgrade')) lifecycle.forget(...STEP_HOOKS);
}

function isHeldByAnnotation({ cluster }: Snapshot, lifecycle: Lifecycle): boolean {
  const keys = Object.keys(cluster.metadata.annotations ?? {});
  const holds = keys.filter((key) => key.startsWith(annotations.beforeClusterUpgradePrefix)).sort();
  if (holds.length === 0) return false;
  lifecycle.blocks.push({ hook: 'BeforeClusterUpgrade', message: `the Cluster is annotated with ${holds.join(', ')}` });
  return true;
}

/** Finishes the step before, with its hooks, and starts the next one if nothing stands in its way. */
export async function stepControlPlane(
  snapshot: Snapshot,
  route: Route,
  lifecycle: Lifecycle,
): Promise<ControlPlaneStep> {
  const target = topologyOf(snapshot.cluster).version;
  const object = snapshot.current.objects.get(CONTROL_PLANE);
  if (!object) return { version: target, state: 'stable', waits: false };
  const version = controlPlaneVersion(object);
  const stay = (state: ControlPlaneStep['state'] = 'stable') => ({ version, state, waits: version !== target });
  const phase = controlPlanePhase(object);
  if (phase !== 'stable') return stay(phase);

  const steps = (versions: string[]) => (versions.length > 0 ? versions.map((each) => ({ version: each })) : undefined);
  const ahead = { controlPlaneUpgrades: steps(route.controlPlane), workersUpgrades: steps(route.workers) };
  const reached = { kubernetesVersion: version, ...ahead };
  const going = (from: string, to: string) => ({ fromKubernetesVersion: from, toKubernetesVersion: to, ...ahead });

  forgetUnstartedStep(snapshot, version, lifecycle);
  if (!(await lifecycle.settle('AfterControlPlaneUpgrade', reached))) return stay();
  if (!(await lifecycle.settle('BeforeWorkersUpgrade', going(route.workersFrom ?? '', version)))) return stay();
  if (route.workers[0] === version) return stay('yielding');
  if (snapshot.current.workers.some(({ upgrading }) => upgrading)) return stay();
  if (!(await lifecycle.settle('AfterWorkersUpgrade', reached))) return stay();
  if (version === target) return stay();

  if (lifecycle.enabled && !lifecycle.owes('AfterClusterUpgrade')) {
    if (isHeldByAnnotation(snapshot, lifecycle)) return stay();
    if (!(await lifecycle.permits('BeforeClusterUpgrade', going(version, target)))) return stay();
    lifecycle.owe('AfterClusterUpgrade');
  }
  const next = route.controlPlane[0];
  if (!next) throw new TopologyError(`${describe(object)} has version ${version}, and no step leads to ${target}`);
  if (!(await lifecycle.permits('BeforeControlPlaneUpgrade', going(version, next)))) return stay();
  lifecycle.owe(...(route.workers[0] === next ? STEP_HOOKS : (['AfterControlPlaneUpgrade'] as const)));
  return { version: next, state: 'starting', waits: false };
}
