import type { ExtensionCaller } from '../api/hooks/index.js';
import type { Cluster } from '../api/index.js';
import type { Prober } from './changes/compare.js';
import { failed, type Outcome, pausedOutcome } from './condition.js';
import { decideDeletion } from './decide-deletion.js';
import { decideTopology } from './decide-topology.js';
import type { Decision } from './decision.js';
import { type Block, Lifecycle } from './lifecycle.js';
import type { NameSource } from './names.js';
import type { InlineOptions } from './patches/inline.js';
import type { Fleet } from './rollout/gate.js';
import { readClusterClass, readSnapshot, withDefaultVariables } from './snapshot/snapshot.js';
import type { ObjectSource } from './snapshot/source.js';

/** Everything that the engine reaches outside itself. */
export interface Surroundings extends Prober, InlineOptions {
  source: ObjectSource;
  names: NameSource;
  /** Undefined with the RuntimeSDK gate off. To preview without lifecycle hooks, let `handlersOf` give none. */
  extensions?: ExtensionCaller;
  /** Earlier answers of blocking hooks whose time is not up. */
  standingBlocks?: readonly Block[];
  /** Mends lost `managedFields` first, in a pass of its own. Previews leave this off. */
  repairsOwnership?: boolean;
  /** Holds changes back where the class asks for a gradual rollout. Previews leave this out. */
  fleet?: Fleet;
}

/**
 * Decides what one pass over a Cluster with a topology does. It writes nothing, and it never throws: a failure is a
 * decision to write the condition alone.
 */
export async function decide(given: Cluster, surroundings: Surroundings): Promise<Decision> {
  const { source, extensions, standingBlocks } = surroundings;
  let cluster = given;
  const only = (outcome?: Outcome): Decision => ({ cluster, desired: [], changes: [], blocks: [], outcome });
  const paused = pausedOutcome(cluster);
  if (paused) return only(paused);
  try {
    if (cluster.metadata.deletionTimestamp) {
      return {
        ...only(),
        ...(await decideDeletion(cluster, source, new Lifecycle(cluster, extensions, standingBlocks))),
      };
    }
    const clusterClass = await readClusterClass(cluster, source);
    cluster = withDefaultVariables(cluster, clusterClass);
    const snapshot = await readSnapshot(cluster, clusterClass, source);
    const lifecycle = new Lifecycle(cluster, extensions, standingBlocks);
    return { ...only(), snapshot, ...(await decideTopology(snapshot, lifecycle, surroundings)) };
  } catch (error) {
    return { ...only(failed(error)), error: error as Error };
  }
}
