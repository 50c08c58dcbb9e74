import { isNotFound, type KubeObject } from '../../core/index.js';
import type { Action, GroupChange } from '../../topology/changes/action.js';
import { closingPatch, type Decision, openingPatch } from '../../topology/decision.js';
import { messageOf, TopologyError, within } from '../../topology/error.js';
import { describe } from '../../topology/objects.js';
import { CONTROL_PLANE, INFRASTRUCTURE, type Role } from '../../topology/roles.js';
import { isRefusal, type Writer } from './writer.js';

export interface Execution {
  done: Action[];
  error?: Error;
}

interface Draft {
  action: Action;
  live: KubeObject;
}

const isWorkerGroup = ({ role }: GroupChange): boolean => role.includes('/');

/** A new object's name differs between restarts, and the condition's text must not. */
function failureOf(action: Action, error: unknown): Error {
  if (action.type !== 'create') return within(`cannot ${action.type} ${describe(action.live)}`, error);
  const cause = messageOf(error).replaceAll(`"${action.object.metadata.name}" `, '');
  return new TopologyError(`cannot create the ${action.object.kind} for ${action.role}: ${cause}`, { cause: error });
}

/** Carries out one decision. */
class Run {
  readonly done: Action[] = [];
  readonly errors: Error[] = [];
  readonly finished = new Set<Role>();
  /** The groups' main objects that this run has created. They have no owner yet. */
  readonly #unowned: Draft[] = [];

  constructor(
    private readonly writer: Writer,
    private readonly refused: Set<Role>,
  ) {}

  async group({ role, actions, error }: GroupChange): Promise<void> {
    const failure = (await this.#rehearse(role, actions)) ?? (await this.#perform(role, actions)) ?? error;
    if (failure) this.errors.push(failure);
    else this.finished.add(role);
  }

  /** After a refusal, dry runs keep each retry from creating templates only to delete them again. */
  async #rehearse(role: Role, actions: Action[]): Promise<Error | undefined> {
    if (!this.refused.has(role) || actions.length < 2) return undefined;
    for (const action of actions) {
      try {
        if ('object' in action) await this.writer.dryRun(action.object);
      } catch (error) {
        if (
          isRefusal(error) &&
          actions.some(({ type }) => type === 'create') &&
          !action.role.endsWith('/healthCheck')
        ) {
          return failureOf(action, error);
        }
      }
    }
    return undefined;
  }

  async #perform(role: Role, actions: Action[]): Promise<Error | undefined> {
    /** Objects that nothing refers to yet. */
    let drafts: Draft[] = [];
    for (const action of actions) {
      try {
        const live = await this.writer.perform(action);
        this.done.push(action);
        if (action.role === role && action.type === 'create') this.#unowned.unshift({ action, live });
        if (action.role === role) drafts = [];
        else if (action.type === 'create' && !action.role.endsWith('/healthCheck')) drafts.push({ action, live });
      } catch (error) {
        // After a lost reply the drafts may be in use. The next pass finds out.
        if (isRefusal(error)) {
          this.refused.add(role);
          await this.#withdraw(drafts);
        }
        return failureOf(action, error);
      }
    }
    this.refused.delete(role);
    return undefined;
  }

  /** For a Cluster that has gone while it was being created. The garbage collector takes all that has an owner. */
  abandon(): Promise<void> {
    return this.#withdraw(this.#unowned);
  }

  async #withdraw(drafts: readonly Draft[]): Promise<void> {
    for (const { action, live } of drafts) {
      this.done.splice(this.done.indexOf(action), 1);
      // One that stays is still a draft, and a later pass uses or deletes it.
      await this.writer.perform({ type: 'delete', role: action.role, live }).catch(() => {});
    }
  }
}

/**
 * Writes in this order: the Cluster's annotations, the infrastructure cluster, the control plane, the workers side by
 * side, and last the Cluster's references. `refused` holds the groups whose last write was refused.
 */
export async function carryOut(decision: Decision, writer: Writer, refused: Set<Role>): Promise<Execution> {
  const before = writer.cluster;
  const run = new Run(writer, refused);
  const patchCluster = async (patch: ReturnType<typeof openingPatch>): Promise<void> => {
    try {
      if (patch) await writer.patchCluster(patch);
    } catch (error) {
      run.errors.push(within('cannot update the Cluster', error));
      if (isNotFound(error) && !before.spec.controlPlaneRef) await run.abandon();
    }
  };

  await patchCluster(openingPatch(before, decision));
  const opened = run.errors.length === 0;
  for (const change of decision.changes) if (run.errors.length === 0 && !isWorkerGroup(change)) await run.group(change);
  if (run.errors.length === 0)
    await Promise.all(decision.changes.filter(isWorkerGroup).map((change) => run.group(change)));
  const unfinished = decision.changes.map(({ role }) => role).filter((role) => !run.finished.has(role));
  // One that exists is linked even if its health check failed.
  const exists = (role: Role): boolean =>
    (role === INFRASTRUCTURE || role === CONTROL_PLANE) && run.done.some((action) => action.role === role);
  if (opened)
    await patchCluster(
      closingPatch(
        before,
        decision,
        unfinished.filter((role) => !exists(role)),
      ),
    );

  const errors = [decision.error ?? [], run.errors.sort((a, b) => a.message.localeCompare(b.message))].flat();
  const [first] = errors;
  const error = errors.length > 1 ? new TopologyError(errors.map(messageOf).join('; '), { cause: first }) : first;
  return { done: run.done, error };
}
