import type { Condition } from '../../kube/index.js';

const MAX_MESSAGE_LENGTH = 32_768;

export type ConditionUpdate = Omit<Condition, 'lastTransitionTime' | 'message'> & { message?: string };

export function findCondition(conditions: readonly Condition[] | undefined, type: string): Condition | undefined {
  return conditions?.find((condition) => condition.type === type);
}

/** A new list with the condition set. Its `lastTransitionTime` moves only when its status does. */
export function withCondition(
  conditions: readonly Condition[] | undefined,
  update: ConditionUpdate,
  now = new Date(),
): Condition[] {
  const old = findCondition(conditions, update.type);
  const lastTransitionTime =
    old?.status === update.status ? old.lastTransitionTime : `${now.toISOString().slice(0, 19)}Z`;
  const next = { ...update, message: (update.message ?? '').slice(0, MAX_MESSAGE_LENGTH), lastTransitionTime };
  return old && conditions
    ? conditions.map((condition) => (condition === old ? next : condition))
    : [...(conditions ?? []), next];
}
