import type { Cluster } from '../../api/index.js';
import { canonicalJson } from '../../json/index.js';
import type { GroupChange } from '../changes/action.js';
import { changeGroup } from '../changes/group-change.js';
import { type Outcome, unreconciled } from '../condition.js';
import type { Surroundings } from '../decide.js';
import { desiredGroups } from '../desired/desired-groups.js';
import type { Group } from '../desired/group.js';
import { TopologyError } from '../error.js';
import { describe, type StringMap, without } from '../objects.js';
import type { Role } from '../roles.js';
import { readBlueprint } from '../snapshot/blueprint.js';
import { type Snapshot, withDefaultVariables } from '../snapshot/snapshot.js';
import { type GateInput, gate } from './gate.js';
import { heldGroup } from './hold.js';
import { isGated, PROMOTED } from './policy.js';
import { ROLLOUT } from './state.js';

export interface Paced {
  changes: GroupChange[];
  /** Gives the Cluster's annotations with its rollout state in them. */
  annotate(annotations: StringMap | undefined): StringMap | undefined;
  outcome?: Outcome;
  followsProgress?: boolean;
  /** The state has yet to record what this pass writes. */
  again?: boolean;
  recheckAfterSeconds?: number;
}

type Input = Omit<GateInput, 'fleet' | 'desiredFor' | 'changes'> & {
  changes: GroupChange[];
  versions: ReadonlyMap<Role, string>;
};

/** No groups if the class no longer fits the earlier Cluster: its owner had to edit it, and so asked for the change. */
async function desiredForEarlier(
  { snapshot, versions }: Input,
  earlier: Cluster,
  surroundings: Surroundings,
): Promise<Group[]> {
  const { clusterClass } = snapshot.blueprint;
  let unedited: Snapshot;
  try {
    const cluster = withDefaultVariables(earlier, clusterClass);
    unedited = { ...snapshot, cluster, blueprint: await readBlueprint(cluster, clusterClass, surroundings.source) };
  } catch (error) {
    if (error instanceof TopologyError) return [];
    throw error;
  }
  return desiredGroups(unedited, unedited.cluster, versions, {
    ...surroundings,
    observer: undefined,
    validate: false,
  }).catch((error) => {
    // An extension that could not be asked proves nothing, unlike a patch that fails on those inputs.
    if (error.cause instanceof TopologyError || error.cause?.name === 'FailureReply') return [];
    throw error;
  });
}

async function hold(
  { snapshot, desired }: Input,
  change: GroupChange,
  surroundings: Surroundings,
): Promise<GroupChange> {
  const group = desired.find(({ role }) => role === change.role) as Group;
  const live = snapshot.current.objects.get(change.role);
  const pinned = live && heldGroup(group, live);
  return changeGroup(pinned ?? group, !pinned, { ...surroundings, snapshot, spareDrafts: new Set() });
}

function waitingOutcome({ blueprint }: Snapshot, held: ReadonlyMap<Role, string>): Outcome | undefined {
  const obstacles = [...new Set(held.values())];
  const line = (obstacle: string): string =>
    `${[...held.keys()].filter((role) => held.get(role) === obstacle).join(', ')}: waiting for ${obstacle}`;
  const lead = `A change that replaces machines is being rolled out gradually by ${describe(blueprint.clusterClass)}`;
  return held.size > 0 ? unreconciled('RolloutWaiting', [lead, ...obstacles.map(line)].join('\n  * ')) : undefined;
}

/** Takes out of a pass's changes those that a gradual rollout holds back. Without a fleet, as in a preview, none are. */
export async function pace(input: Input, surroundings: Surroundings): Promise<Paced> {
  const { fleet } = surroundings;
  if (!fleet) return { changes: input.changes, annotate: (annotations) => annotations };
  const stateless = (annotations: StringMap | undefined) =>
    without(annotations, (key) => key === ROLLOUT || key === PROMOTED);
  if (!isGated(input.cluster, input.snapshot.blueprint.clusterClass))
    return { changes: input.changes, annotate: stateless };

  const desiredFor = (earlier: Cluster) => desiredForEarlier(input, earlier, surroundings);
  const { held, state, ...timing } = await gate({ ...input, fleet, desiredFor });
  const all = await Promise.all(
    input.changes.map((change) => (held.has(change.role) ? hold(input, change, surroundings) : change)),
  );
  const changes = all.filter(({ actions, error }) => actions.length > 0 || error);
  return {
    changes,
    annotate: (annotations) =>
      state ? { ...stateless(annotations), [ROLLOUT]: canonicalJson(state) } : stateless(annotations),
    outcome: waitingOutcome(input.snapshot, held),
    again: changes.some(({ replacesMachines }) => replacesMachines),
    ...timing,
  };
}
