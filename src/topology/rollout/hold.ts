import { getAt, type Json, type JsonObject, type KeyPath, withoutValueAt, withValueAt } from '../../json/index.js';
import type { KubeObject } from '../../kube/object.js';
import { CONTROL_PLANE_IN_PLACE, WORKER_ROLLS } from '../changes/machines.js';
import { ownedPart, ownFields } from '../changes/ownership.js';
import type { Group } from '../desired/group.js';

function copied(paths: readonly KeyPath[], from: unknown, to: unknown): unknown {
  return paths.reduce((result, path) => {
    const value = getAt(from, path);
    return value === undefined ? withoutValueAt(result, path) : withValueAt(result, path, value);
  }, to);
}

/**
 * The group with all that would replace machines pinned to what is live, so that it can still be scaled and
 * relabelled. Undefined if it cannot be told which fields of a control plane were applied.
 */
export function heldGroup(group: Group, live: KubeObject): Group | undefined {
  const pinned = (spec: unknown): Group => ({ ...group, main: { ...group.main, spec }, parts: [] });
  if (group.worker) return pinned(copied(WORKER_ROLLS, live.spec, group.main.spec));
  const fields = ownFields(live)?.['f:spec'] as JsonObject | undefined;
  return fields && pinned(copied(CONTROL_PLANE_IN_PLACE, group.main.spec, ownedPart(fields, live.spec as Json)));
}
