import type { KubeObject } from '../../api/index.js';
import type { Client, CustomResourceDefinition } from '../../kube/index.js';
import type { SimulatedKinds } from '../simulation.js';

/** A running sandbox whose files have been applied and reconciled. */
export interface Stage {
  client: Client;
  /** As they were applied. */
  clusters: readonly KubeObject[];
  crds: readonly CustomResourceDefinition[];
  simulated: SimulatedKinds;
  collectsGarbage: boolean;
  print(text: string): void;
  /** Waits for as long as `--timeout` allows. `description` completes "timed out waiting for …". */
  until(description: string, probe: () => Promise<unknown>): Promise<unknown>;
}

/** A story that the sandbox plays before it exits. */
export type Demo = (stage: Stage) => Promise<void>;
