import type { ExtensionCaller, HookResponse } from '../../api/hooks/index.js';
import type { ClusterClass } from '../../api/index.js';
import { decideTopology } from '../../topology/decide-topology.js';
import type { Group, Piece } from '../../topology/desired/group.js';
import { Lifecycle } from '../../topology/lifecycle.js';
import type { PatchApplied, PatchEvent } from '../../topology/patches/trace.js';
import { previewCaller } from '../../topology/preview/callers.js';
import { failureOf } from '../../topology/preview/render.js';
import { stableNames } from '../../topology/preview/stable.js';
import type { Workspace } from '../../topology/preview/workspace.js';
import { readSnapshot } from '../../topology/snapshot/snapshot.js';
import { defaultClusterVariables, validateClusterVariables } from '../../topology/variables/index.js';
import { operationFaults } from './operation-checks.js';
import type { Read } from './reads.js';
import { rotationFaults } from './rotation.js';
import type { Fault } from './rules.js';
import { type Sample, sampleCluster } from './samples.js';

/** What the class's patches did to one sample. */
export interface Trial {
  /** Whether admission would take the sample's variables. */
  isValid: boolean;
  faults: Fault[];
  trace: PatchEvent[];
}

export const piecesOf = ({ main, mainPiece, parts }: Group): Piece[] =>
  mainPiece ? [{ ...mainPiece, object: main }, ...parts] : parts;

/** A validation may well refuse made-up values. A call that brings no answer ends the whole run. */
function lenient(extensions: ExtensionCaller, onUnreachable: (error: Error) => void): ExtensionCaller {
  return previewCaller(async (hook, handler, input) => {
    try {
      return await extensions.call(hook, handler, input);
    } catch (error) {
      if ((error as Error).name !== 'FailureReply') onUnreachable(error as Error);
      else if (hook === 'ValidateTopology') return { status: 'Success' } as HookResponse<typeof hook>;
      throw error;
    }
  });
}

/** Whether `other` aims at the field of `event`, or at one above it. Inserting into a list aims at no field. */
function covers(other: PatchApplied, event: PatchApplied): boolean {
  const [outer, inner] = [`${other.operation?.path}/`, `${event.operation?.path}/`];
  return other.role === event.role && inner.startsWith(outer) && !/\/(-|\d+)\/$/.test(outer);
}

export async function runTrial(
  clusterClass: ClusterClass,
  sample: Sample,
  reads: ReadonlyMap<string, Read>,
  workspace: Workspace,
): Promise<Trial> {
  const { cluster } = defaultClusterVariables(sampleCluster(clusterClass, sample), clusterClass);
  const trace: PatchEvent[] = [];
  const faults: Fault[] = [];
  let unreachable: Error | undefined;
  let groups: Group[] = [];
  try {
    const decision = await decideTopology(
      await readSnapshot(cluster, clusterClass, workspace),
      new Lifecycle(cluster, undefined),
      {
        source: workspace,
        names: stableNames(cluster),
        dryRun: async (object) => object,
        observer: { keepGoing: true, see: (event) => trace.push(event) },
        extensions: lenient(workspace.extensions, (error) => {
          unreachable = error;
        }),
      },
    );
    groups = decision.desired ?? [];
  } catch (error) {
    const failure = await failureOf(error as Error, cluster, workspace);
    if (unreachable) throw failure;
    faults.push(...failure.problems.map(({ path, message }): Fault => ({ rule: 'template-failure', path, message })));
  }

  const events = trace.filter((event) => event.type === 'applied');
  const pieces = new Map(groups.flatMap(piecesOf).map((piece) => [piece.role, piece]));
  const isBranch = sample.settings.length > 0;
  for (const [index, event] of events.entries()) {
    // A field is missing because an earlier operation failed to set it, and that failure is the finding.
    const isEcho =
      event.error &&
      (event.operation?.op === 'remove' || event.operation?.value !== undefined) &&
      events.slice(0, index).some((earlier) => earlier.error && covers(earlier, event));
    if (isEcho) continue;
    const isSuperseded = events.slice(index + 1).some((later) => covers(later, event));
    const schema = workspace.catalog.schemaOf(event.before);
    faults.push(
      ...operationFaults({ clusterClass, event, piece: pieces.get(event.role), schema, isBranch, isSuperseded }),
    );
  }
  for (const group of groups) faults.push(...rotationFaults(clusterClass, reads, group, events));
  const isValid = validateClusterVariables(cluster, undefined, clusterClass).length === 0;
  return { isValid, faults, trace };
}
