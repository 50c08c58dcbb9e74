import type { ExtensionCaller } from '../../api/hooks/index.js';
import type { Cluster } from '../../api/index.js';
import type { KubeObject } from '../../kube/object.js';
import type { Action, GroupChange } from '../../topology/changes/action.js';
import { LEFTOVERS } from '../../topology/changes/changes.js';
import { decide } from '../../topology/decide.js';
import { TopologyError } from '../../topology/error.js';
import { stableNames } from '../../topology/preview/stable.js';
import { controlPlaneVersion, workerVersion } from '../../topology/progress.js';
import { CONTROL_PLANE, type Role } from '../../topology/roles.js';
import type { Overlay } from './overlay.js';

/** How many passes may go by without a step of an upgrade. Any topology that settles needs fewer. */
export const MAX_IDLE_PASSES = 8;
export const MAX_PASSES = 10_000;

/** Where the controller would take a Cluster. */
export interface Simulation {
  cluster: Cluster;
  before: ReadonlyMap<Role, KubeObject>;
  after: Map<Role, KubeObject>;
  /** The groups whose machines are replaced. */
  rolled: Set<Role>;
  /** What the controller is left waiting for. */
  waiting?: string;
}

function isUpgradeStep(action: Action): boolean {
  if (action.type !== 'update') return false;
  const versionOf = action.role === CONTROL_PLANE ? controlPlaneVersion : workerVersion;
  return versionOf(action.object) !== versionOf(action.live);
}

async function carryOut(change: GroupChange, overlay: Overlay, { before, after, rolled }: Simulation): Promise<void> {
  if (change.error) throw change.error;
  if (change.replacesMachines && before.has(change.role)) rolled.add(change.role);
  for (const action of change.actions) {
    const result = await overlay.perform(action);
    if (change.role === LEFTOVERS || (action.type === 'update' && action.quiet)) continue;
    if (result) after.set(action.role, result);
    else if (action.type === 'delete' && after.get(action.role)?.metadata.name === action.live.metadata.name) {
      // A group's templates follow it.
      for (const role of after.keys()) if (`${role}/`.startsWith(`${action.role}/`)) after.delete(role);
    }
  }
}

/** Runs the controller's passes over one Cluster until it has nothing left to do. Throws what would fail it. */
export async function simulate(given: Cluster, overlay: Overlay, extensions: ExtensionCaller): Promise<Simulation> {
  let state: Simulation | undefined;
  let idle = 0;
  for (let pass = 1; ; pass++) {
    const names = stableNames(given, pass);
    const surroundings = { source: overlay, dryRun: overlay.dryRun, thorough: true, extensions, names };
    const { cluster, snapshot, changes, outcome, again, error } = await decide(state?.cluster ?? given, surroundings);
    if (error || !snapshot) throw error;
    const before = snapshot.current.objects;
    state = { before, after: new Map(before), rolled: new Set(), ...state, cluster };
    for (const change of changes) await carryOut(change, overlay, state);

    const actions = changes.flatMap((change) => change.actions);
    const isDone = outcome?.status === 'True';
    const goesOn =
      again === 'now' || (again && (await overlay.proposal.dependsOnPass(snapshot.blueprint.clusterClass)));
    if (!goesOn && (isDone || actions.every((action) => action.type === 'update' && action.quiet))) {
      return { ...state, waiting: isDone ? undefined : outcome?.message };
    }
    idle = actions.some(isUpgradeStep) ? 0 : idle + 1;
    if (idle >= MAX_IDLE_PASSES || pass >= MAX_PASSES) {
      const roles = [...new Set(actions.map(({ role }) => role))].join(', ');
      throw new TopologyError(`it never settles: ${roles} would change in every pass; lint shows why`);
    }
  }
}
