import type { Fault } from './fault.js';

export type Phase = 'Provisioning' | 'Running' | 'Failed';

export interface MachineState {
  name: string;
  revision: string;
  version: string | undefined;
  phase: Phase;
  /** When it comes up, in milliseconds since 1970. */
  due: number;
}

export interface Goal {
  replicas: number;
  revision: string;
  fault?: Fault | undefined;
}

export interface Step {
  /** Machines that stay, in the phase that they are to have. */
  keep: MachineState[];
  remove: MachineState[];
  create: number;
}

export const isRunning = ({ phase }: MachineState): boolean => phase === 'Running';

/**
 * What to do now. A rollout adds one machine at a time, and removes a running machine only when another has taken its
 * place. An outdated machine that never came up goes at once, so that a bad change can be undone.
 */
export function nextStep(machines: readonly MachineState[], goal: Goal, now: number): Step {
  const comeUp = (machine: MachineState): MachineState => {
    if (isRunning(machine) || machine.due > now) return machine;
    return { ...machine, phase: !goal.fault ? 'Running' : goal.fault.mode === 'fail' ? 'Failed' : 'Provisioning' };
  };
  const current = machines
    .filter(({ revision }) => revision === goal.revision)
    .map(comeUp)
    .sort((left, right) => Number(isRunning(right)) - Number(isRunning(left)) || left.due - right.due)
    .slice(0, goal.replicas);
  const outdated = machines
    .filter((machine) => machine.revision !== goal.revision && isRunning(machine))
    .sort((left, right) => right.due - left.due)
    .slice(0, goal.replicas - current.filter(isRunning).length);
  const keep = [...current, ...outdated];
  const kept = new Set(keep.map(({ name }) => name));
  const room = goal.replicas + (outdated.length > 0 ? 1 : 0) - keep.length;
  return {
    keep,
    remove: machines.filter(({ name }) => !kept.has(name)),
    create: Math.max(0, Math.min(room, goal.replicas - current.length)),
  };
}
