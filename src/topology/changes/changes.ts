import type { Group } from '../desired/group.js';
import type { NameSource } from '../names.js';
import { healthCheckRole, type Role } from '../roles.js';
import type { Snapshot } from '../snapshot/snapshot.js';
import type { Action, GroupChange } from './action.js';
import type { Prober } from './compare.js';
import { changeGroup } from './group-change.js';

/** The role under which objects that never came into use are deleted. */
export const LEFTOVERS: Role = 'leftovers';

export function removal(role: Role, actions: Action[]): GroupChange {
  return { role, actions, replacesMachines: false };
}

/** All that it takes to go from the current objects to the desired ones. Groups without changes are left out. */
export async function findChanges(
  snapshot: Snapshot,
  desired: readonly Group[],
  waiting: ReadonlySet<Role>,
  names: NameSource,
  prober: Prober,
): Promise<GroupChange[]> {
  const { objects, workers, drafts } = snapshot.current;
  const differ = { ...prober, snapshot, names, spareDrafts: new Set(drafts) };
  const changes = await Promise.all(desired.map((group) => changeGroup(group, waiting.has(group.role), differ)));

  for (const { role } of workers.filter((worker) => !desired.some((group) => group.role === worker.role))) {
    const actions = [healthCheckRole(role), role].flatMap((each): Action[] => {
      const live = objects.get(each);
      return live && !live.metadata.deletionTimestamp ? [{ type: 'delete', role: each, live }] : [];
    });
    changes.push(removal(role, actions));
  }
  const spare = [...differ.spareDrafts].map(
    ({ object, origin }): Action => ({ type: 'delete', role: origin.role, live: object }),
  );
  // First, as a draft is recognised by the object that it was meant to replace.
  return [removal(LEFTOVERS, spare), ...changes].filter(({ actions, error }) => actions.length > 0 || error);
}
