import { pino } from 'pino';
import { type Condition, type KubeObject, kinds, type StatusVersion } from '../api/index.js';
import { Informer } from '../core/cache/informer.js';
import { findCondition } from '../core/objects/conditions.js';
import { getAt } from '../json/index.js';
import type { Client, Kind } from '../kube/index.js';
import type { SimulatedKinds } from './simulation.js';

interface Status {
  phase?: string;
  conditions?: Condition[];
  versions?: StatusVersion[];
  replicas?: number;
  readyReplicas?: number;
  upToDateReplicas?: number;
}

function stateOf(object: KubeObject): string | undefined {
  const {
    phase,
    conditions,
    versions = [],
    replicas,
    readyReplicas,
    upToDateReplicas,
  } = (object.status ?? {}) as Status;
  if (object.kind === kinds.cluster.kind) {
    return phase === 'Deleting' ? `Deleting: ${findCondition(conditions, 'Deleting')?.reason}` : phase;
  }
  if (object.metadata.deletionTimestamp) return 'deleting';
  const failure = conditions?.find(({ message }) => message?.startsWith('A simulated failure'));
  if (failure) return failure.message;
  if (replicas === undefined) return findCondition(conditions, 'Ready')?.status === 'True' ? 'provisioned' : undefined;
  const running = versions.map(({ version, replicas: count }) => `${count} on ${version}`);
  const outdated = replicas - (upToDateReplicas ?? 0);
  const facts = [`${readyReplicas} of ${getAt(object, ['spec', 'replicas']) ?? 1} ready`, ...running];
  return [...facts, ...(outdated > 0 ? [`${outdated} to replace`] : [])].join(', ');
}

/** Prints a line whenever a Cluster or one of its simulated parts changes state, until the result is called. */
export function narrate(client: Client, simulated: SimulatedKinds, print: (line: string) => void): () => void {
  const said = new Map<string | undefined, string>();
  const log = pino({ level: 'silent' });
  const follow = (kind: Kind) => {
    const informer = new Informer(kind, {}, { client, log });
    informer.subscribe(({ type, object }) => {
      const { uid, name } = object.metadata;
      const state = type === 'delete' ? 'gone' : stateOf(object);
      if (!state || said.get(uid) === state) return;
      if (type === 'delete') said.delete(uid);
      else said.set(uid, state);
      print(`${new Date().toTimeString().slice(0, 8)}  ${kind.kind} ${name}: ${state}`);
    });
    informer.start();
    return informer;
  };
  const own = [kinds.cluster, kinds.machineDeployment, kinds.machinePool];
  const informers = [...own, ...simulated.infrastructure, ...simulated.controlPlane].map(follow);
  return () => {
    for (const informer of informers) informer.stop();
  };
}
