import type { Cluster } from '../api/index.js';
import { annotations } from '../api/names.js';
import { equal } from '../json/index.js';
import type { Action, GroupChange } from './changes/action.js';
import { findChanges } from './changes/changes.js';
import { hasLostOwnership } from './changes/repair.js';
import {
  describeBlock,
  isSettled,
  RECONCILED,
  type UpgradeProgress,
  unreconciled,
  upgradeOutcome,
} from './condition.js';
import { refTo } from './contract.js';
import type { Surroundings } from './decide.js';
import type { Decision } from './decision.js';
import { desiredGroups } from './desired/desired-groups.js';
import { ownedLabels } from './desired/from-template.js';
import type { Lifecycle } from './lifecycle.js';
import { topologyOf, unlessEmpty } from './objects.js';
import { CONTROL_PLANE, type Role } from './roles.js';
import { pace } from './rollout/pace.js';
import { isGated } from './rollout/policy.js';
import type { Snapshot } from './snapshot/snapshot.js';
import { stepControlPlane } from './upgrade/control-plane-step.js';
import { findRoute } from './upgrade/find-plan.js';
import { stepWorkers } from './upgrade/worker-steps.js';

/** Nodes of a workload cluster are not watched. */
const POOL_RECHECK_SECONDS = 10;

/** The Cluster with the labels and annotations that this controller keeps on it. */
function marked(cluster: Cluster, lifecycle: Lifecycle, { plan, controlPlane }: UpgradeProgress): Cluster {
  const planned = plan.controlPlane.length + plan.workers.length > 0;
  const upgrading = lifecycle.enabled ? lifecycle.owes('AfterClusterUpgrade') : planned;
  const {
    [annotations.pendingHooks]: _hooks,
    [annotations.upgradeStep]: _step,
    ...marks
  } = cluster.metadata.annotations ?? {};
  if (lifecycle.annotation) marks[annotations.pendingHooks] = lifecycle.annotation;
  if (upgrading) marks[annotations.upgradeStep] = controlPlane.version;
  const labels = { ...cluster.metadata.labels, ...ownedLabels(cluster) };
  return { ...cluster, metadata: { ...cluster.metadata, labels, annotations: unlessEmpty(marks) } };
}

async function callClosingHooks(cluster: Cluster, lifecycle: Lifecycle, progress: UpgradeProgress): Promise<void> {
  const initialized = cluster.status?.conditions?.find(({ type }) => type === 'ControlPlaneInitialized');
  if (initialized?.status === 'True') await lifecycle.settle('AfterControlPlaneInitialized', {});
  if (isSettled(progress) && !lifecycle.owes('AfterControlPlaneUpgrade') && !lifecycle.owes('AfterWorkersUpgrade')) {
    await lifecycle.settle('AfterClusterUpgrade', { kubernetesVersion: topologyOf(cluster).version });
  }
}

function repairs({ current }: Snapshot): GroupChange[] {
  const actions = [...current.objects]
    .filter(([, live]) => hasLostOwnership(live))
    .map(([role, live]): Action => ({ type: 'repair', role, live }));
  return actions.length > 0 ? [{ role: 'ownership', actions, replacesMachines: false }] : [];
}

function recheckAfter(
  { blocks, workers }: Pick<UpgradeProgress, 'blocks' | 'workers'>,
  also?: number,
): number | undefined {
  const waits = [...blocks.map(({ retryAfterSeconds }) => retryAfterSeconds), also].filter(
    (wait) => wait !== undefined,
  );
  if (workers.some(({ workerKind, upgrading }) => upgrading && workerKind.key === 'machinePool'))
    waits.push(POOL_RECHECK_SECONDS);
  return waits.length > 0 ? Math.min(...waits) : undefined;
}

function nextPass(changes: GroupChange[], stepTaken: boolean, workers: ReadonlySet<Role>): Decision['again'] {
  const actions = changes.flatMap((change) => change.actions);
  if (stepTaken || actions.some(({ type, role }) => type === 'delete' && workers.has(role))) return 'now';
  const renamed = (action: Action): boolean => action.type === 'create' && (!!action.replaces || !!action.expected);
  return actions.some(renamed) ? 'later' : undefined;
}

/** Variables, base objects, patches, validation, and then the difference to what exists. */
export async function decideTopology(
  snapshot: Snapshot,
  lifecycle: Lifecycle,
  surroundings: Surroundings,
): Promise<Partial<Decision>> {
  const { current, cluster: found } = snapshot;
  const { blocks } = lifecycle;
  const isNew = !found.spec.infrastructureRef && !found.spec.controlPlaneRef;
  if (isNew && !(await lifecycle.permits('BeforeClusterCreate', {}))) {
    const outcome = unreconciled('ClusterCreating', `Creation ${blocks.map(describeBlock).join()}`);
    return { outcome, blocks, recheckAfterSeconds: recheckAfter({ blocks, workers: [] }) };
  }
  const repair = surroundings.repairsOwnership ? repairs(snapshot) : [];
  if (repair.length > 0) return { changes: repair, again: 'now' };
  if (isNew) lifecycle.owe('AfterControlPlaneInitialized');

  const plan = await findRoute(snapshot, surroundings.extensions);
  const controlPlane = await stepControlPlane(snapshot, plan, lifecycle);
  const workers = stepWorkers(snapshot, plan, controlPlane, lifecycle);
  const progress = { plan, controlPlane, workers, blocks };
  const steps = new Map(workers.map((step) => [step.role, step]));

  const versions = new Map([
    [CONTROL_PLANE, controlPlane.version],
    ...workers.map(({ role, version }) => [role, version] as const),
  ]);
  const seenByPatches = marked(found, lifecycle, progress);
  const desired = await desiredGroups(snapshot, seenByPatches, versions, surroundings);

  await callClosingHooks(found, lifecycle, progress);
  const waiting = new Set(workers.flatMap(({ role, waits }) => (waits ? [role] : [])));
  if (controlPlane.waits) waiting.add(CONTROL_PLANE);
  // What is held back must be known exactly.
  const exact =
    surroundings.fleet && isGated(found, snapshot.blueprint.clusterClass)
      ? { ...surroundings, thorough: true }
      : surroundings;
  const changes = await findChanges(snapshot, desired, waiting, surroundings.names, exact);
  const paced = await pace({ snapshot, cluster: seenByPatches, desired, changes, waiting, versions }, exact);

  const { metadata } = marked(found, lifecycle, progress);
  const [infrastructureRef, controlPlaneRef] = desired.map(({ main }) => refTo(main));
  const cluster = {
    ...found,
    metadata: { ...metadata, annotations: paced.annotate(metadata.annotations) },
    spec: { ...found.spec, infrastructureRef, controlPlaneRef },
  };
  const stepTaken =
    controlPlane.state === 'starting' ||
    current.workers.some(({ role, upgrading }) => steps.get(role)?.upgrading !== upgrading) ||
    !equal(metadata.annotations, seenByPatches.metadata.annotations);
  return {
    cluster,
    desired,
    changes: paced.changes,
    outcome: upgradeOutcome(cluster, progress, lifecycle.owes('AfterClusterUpgrade')) ?? paced.outcome ?? RECONCILED,
    upgradePlan: { controlPlane: plan.controlPlane, workers: plan.workers },
    blocks,
    again: nextPass(paced.changes, stepTaken || !!paced.again, new Set(steps.keys())),
    recheckAfterSeconds: recheckAfter(progress, paced.recheckAfterSeconds),
    followsProgress: paced.followsProgress,
  };
}
