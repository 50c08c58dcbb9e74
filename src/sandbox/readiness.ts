import { setTimeout as sleep } from 'node:timers/promises';
import type { Condition, KubeObject } from '../api/index.js';
import { getAt } from '../json/index.js';
import { type Client, keyOf } from '../kube/index.js';

const readyConditions = new Map([
  ['ExtensionConfig', 'Discovered'],
  ['ClusterClass', 'VariablesReady'],
  ['Cluster', 'TopologyReconciled'],
]);

/** What keeps an object from being ready; undefined if nothing does. */
export function obstacle(object: KubeObject): string | undefined {
  const type = readyConditions.get(object.kind);
  if (!type || (object.kind === 'Cluster' && !getAt(object, ['spec', 'topology']))) return undefined;
  const conditions = (object.status as { conditions?: Condition[] } | undefined)?.conditions;
  const condition = conditions?.find((candidate) => candidate.type === type);
  const { generation } = object.metadata;
  if (!condition || (condition.observedGeneration ?? generation) !== generation) return 'not reconciled yet';
  if (condition.status === 'True') return undefined;
  return [condition.reason, condition.message].filter(Boolean).join(': ');
}

export interface SettleOptions {
  timeoutMs: number;
  signal: AbortSignal;
  /** Told once about each obstacle that has lasted for two seconds. */
  onObstacle?: (description: string) => void;
}

/** Waits until the objects are ready or the time is up, and returns a line for each that is not ready. */
export async function settle(
  client: Client,
  objects: readonly KubeObject[],
  options: SettleOptions,
): Promise<string[]> {
  const { timeoutMs, signal, onObstacle } = options;
  const deadline = Date.now() + timeoutMs;
  const reportAt = new Map<string, number>();
  for (let waiting = objects; ; await sleep(200, undefined, { signal })) {
    const live = await Promise.all(waiting.map((object) => client.get(object, object.metadata)));
    waiting = live.filter(obstacle);
    const lines = waiting.map((object) => `${object.kind} ${keyOf(object)}: ${obstacle(object)}`);
    if (lines.length === 0 || Date.now() >= deadline) return lines;
    for (const line of lines) {
      const due = reportAt.get(line) ?? Date.now() + 2000;
      const isDue = due <= Date.now();
      reportAt.set(line, isDue ? Infinity : due);
      if (isDue) onObstacle?.(line);
    }
  }
}
