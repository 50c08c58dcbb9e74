import { applyMergePatch, clone, equal, getAt, type Json, type KeyPath, withoutValueAt } from '../../json/index.js';
import { MACHINE_SETTINGS } from '../desired/control-plane.js';
import type { Group } from '../desired/group.js';
import { CONTROL_PLANE } from '../roles.js';
import type { Action, Update } from './action.js';

/** What control plane providers change without new machines. Any other change is taken to roll them. */
export const CONTROL_PLANE_IN_PLACE: readonly KeyPath[] = [
  ...MACHINE_SETTINGS.map((path) => path.slice(1)),
  ['rollout', 'strategy'],
  ['rollout', 'before'],
  ...['replicas', 'rolloutStrategy', 'rolloutBefore', 'remediation', 'remediationStrategy'].map((field) => [field]),
  ...['machineNaming', 'machineNamingStrategy', 'controlPlaneEndpoint'].map((field) => [field]),
];

/** The fields of a worker group's spec that its machines are made from. */
export const WORKER_ROLLS: readonly KeyPath[] = [
  ...['version', 'bootstrap', 'infrastructureRef', 'failureDomain'].map((field) => ['template', 'spec', field]),
  ['rollout', 'after'],
];

/** Without a dry run the result is an estimate, which misses removed fields. */
function specs({ live, object, expected }: Update): [before: unknown, after: unknown] {
  return [live.spec, expected ? expected.spec : applyMergePatch(live.spec as Json, clone(object.spec ?? {}) as Json)];
}

/** The part of a control plane's or worker group's spec that machines are replaced for. */
export function machineFields(group: Group, spec: unknown): unknown {
  if (group.role === CONTROL_PLANE) return CONTROL_PLANE_IN_PLACE.reduce(withoutValueAt, spec);
  return group.worker && WORKER_ROLLS.map((path) => getAt(spec, path));
}

function rolls(group: Group, action: Action): boolean {
  if (action.type === 'create') return action.replaces !== undefined;
  if (action.type !== 'update' || action.quiet) return false;
  const [before, after] = specs(action);
  if (action.role === group.role) return !equal(machineFields(group, before), machineFields(group, after));
  // Whether a pool rolls for a change to its provider's objects is up to the provider; most do.
  return group.parts.some(({ role, form }) => role === action.role && form === 'object') && !equal(before, after);
}

export function replacesMachines(group: Group, actions: readonly Action[]): boolean {
  return actions.some((action) => rolls(group, action));
}
