import type { Cluster } from '../api/index.js';
import { annotations } from '../api/names.js';
import { messageOf } from './error.js';
import type { Block } from './lifecycle.js';
import { topologyOf } from './objects.js';
import type { ControlPlaneStep } from './upgrade/control-plane-step.js';
import type { UpgradePlan } from './upgrade/plan.js';
import type { WorkerStep } from './upgrade/worker-steps.js';
import { WORKER_KINDS } from './worker-kinds.js';

export const TOPOLOGY_RECONCILED = 'TopologyReconciled';

/** Text from an extension or the API server is cut here. */
export const MAX_MESSAGE_LENGTH = 2048;

/** The `TopologyReconciled` condition, without its time. */
export interface Outcome {
  status: 'True' | 'False';
  reason: string;
  message: string;
}

export function unreconciled(reason: string, message: string): Outcome {
  const cut = message.length > MAX_MESSAGE_LENGTH ? `${message.slice(0, MAX_MESSAGE_LENGTH - 1)}…` : message;
  return { status: 'False', reason, message: cut };
}

export const RECONCILED: Outcome = { status: 'True', reason: 'ReconcileSucceeded', message: '' };

export const failed = (error: unknown): Outcome => unreconciled('ReconcileFailed', messageOf(error));

export function pausedOutcome({ metadata, spec }: Cluster): Outcome | undefined {
  const causes = [
    ...(spec.paused ? ['spec.paused'] : []),
    ...(metadata.annotations?.[annotations.paused] === undefined ? [] : [`the annotation ${annotations.paused}`]),
  ];
  return causes.length > 0 ? unreconciled('Paused', `Paused by ${causes.join(' and ')}`) : undefined;
}

export const describeBlock = ({ hook, message }: Block): string => `waits for the ${hook} hook (${message})`;

export interface UpgradeProgress {
  plan: UpgradePlan;
  controlPlane: ControlPlaneStep;
  workers: readonly WorkerStep[];
  blocks: readonly Block[];
}

export function isSettled({ controlPlane, workers }: UpgradeProgress): boolean {
  const stable = controlPlane.state === 'stable' || controlPlane.state === 'yielding';
  return stable && !controlPlane.waits && !workers.some(({ upgrading, waits }) => upgrading || waits);
}

const isMoving = ({ state }: ControlPlaneStep): boolean => state === 'starting' || state === 'upgrading';

function listed(steps: readonly WorkerStep[]): string {
  const names = steps.map(({ name }) => name).sort();
  const more = names.length > 3 ? ` and ${names.length - 3} more` : '';
  return `${steps[0]?.workerKind.kind.kind} ${names.slice(0, 3).join(', ')}${more}`;
}

function controlPlaneLine({ plan, controlPlane, workers, blocks }: UpgradeProgress): string | undefined {
  const ahead = plan.controlPlane.filter((version) => version !== controlPlane.version).join(', ');
  if (isMoving(controlPlane))
    return `the control plane is moving to ${controlPlane.version}${ahead && `, then ${ahead}`}`;
  if (controlPlane.state === 'provisioning') return 'the control plane is still coming up';
  if (!controlPlane.waits) return undefined;
  const busy = controlPlane.state === 'yielding' || workers.some(({ upgrading }) => upgrading);
  return `the control plane waits for ${busy && blocks.length === 0 ? 'the workers' : 'the hook'} before it goes to ${ahead}`;
}

/** Who is waiting for whom; undefined if nobody is. `owed` says that the upgrade's last hook is still to be called. */
export function upgradeOutcome(cluster: Cluster, progress: UpgradeProgress, owed: boolean): Outcome | undefined {
  const { plan, controlPlane, workers, blocks } = progress;
  const active =
    controlPlane.waits || isMoving(controlPlane) || workers.some(({ upgrading, waits }) => upgrading || waits);
  if (!active && !owed) return undefined;

  const lines = [...blocks.map((block) => `the upgrade ${describeBlock(block)}`), controlPlaneLine(progress)];
  const controlPlaneFirst =
    controlPlane.state !== 'yielding' && (controlPlane.waits || controlPlane.state !== 'stable');
  const awaited = blocks.length > 0 ? 'the hook' : controlPlaneFirst ? 'the control plane' : 'other workers';
  let reason: string | undefined;
  for (const workerKind of WORKER_KINDS) {
    const own = workers.filter((step) => step.workerKind === workerKind);
    const moving = own.filter(({ upgrading }) => upgrading);
    const waiting = (why: WorkerStep['waits']) => own.filter(({ upgrading, waits }) => !upgrading && waits === why);
    const [turn, deferred, unborn] = [waiting('turn'), waiting('deferred'), waiting('creation')];
    if (moving.length > 0) lines.push(`${listed(moving)}: moving to ${moving[0]?.version}`);
    if (turn.length > 0) lines.push(`${listed(turn)}: waiting for ${awaited}, to go to ${plan.workers.join(', ')}`);
    if (deferred.length > 0)
      lines.push(`${listed(deferred)}: held by a defer-upgrade or hold-upgrade-sequence annotation`);
    if (unborn.length > 0) lines.push(`${listed(unborn)}: waiting for ${awaited}, to be created`);
    const onlyDeferred = deferred.length > 0 && moving.length + turn.length === 0;
    if (onlyDeferred && blocks.length === 0 && !isMoving(controlPlane))
      reason ??= `${workerKind.kind.kind}sUpgradeDeferred`;
  }
  const details = lines.flatMap((line) => (line ? [`\n  * ${line}`] : [])).join('');
  return unreconciled(reason ?? 'ClusterUpgrading', `On the way to ${topologyOf(cluster).version}${details}`);
}
