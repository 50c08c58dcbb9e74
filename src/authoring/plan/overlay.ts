import type { Cluster } from '../../api/index.js';
import { kinds } from '../../api/names.js';
import { applyMergePatch, createMergePatch, getAt, type Json, withValueAt } from '../../json/index.js';
import type { Kind, KubeObject } from '../../kube/object.js';
import type { Action } from '../../topology/changes/action.js';
import { within } from '../../topology/error.js';
import { describe } from '../../topology/objects.js';
import type { Warn } from '../../topology/preview/admit.js';
import { idOf, refOf } from '../../topology/preview/object-set.js';
import type { ObjectRef, ObjectSource } from '../../topology/snapshot/source.js';
import type { Standing } from './fleet.js';
import type { Proposal } from './proposal.js';

interface Written {
  intent: KubeObject;
  result: KubeObject;
  isNew: boolean;
}

/** The object once its provider has done all that it asks for. */
function arrived(object: KubeObject): KubeObject {
  if (object.kind === kinds.machinePool.kind) return withValueAt(object, ['status', 'nodeRefs'], []);
  const version = getAt(object.spec, ['version']);
  if (typeof version !== 'string') return object;
  return { ...object, status: { ...(object.status as object), version, versions: undefined } };
}

/**
 * One Cluster's objects, with the controller's writes kept in memory. Every rollout counts as finished at once, so
 * that a plan reaches the end of an upgrade.
 */
export class Overlay implements ObjectSource {
  readonly #written = new Map<string, Written>();
  readonly #deleted = new Set<string>();

  constructor(
    private readonly standing: Standing,
    readonly proposal: Proposal,
    private readonly warn: Warn,
  ) {}

  async get(ref: ObjectRef): Promise<KubeObject | undefined> {
    if (this.#deleted.has(idOf(ref))) return undefined;
    const object = this.#written.get(idOf(ref))?.result ?? (await this.proposal.get(ref, this.standing.source));
    return object && arrived(object);
  }

  async listOwned(kind: Kind, cluster: Cluster): Promise<KubeObject[]> {
    if (kind.kind === kinds.machine.kind) return [];
    const untouched = (await this.standing.source.listOwned(kind, cluster)).filter((object) => {
      const id = idOf(refOf(object));
      return !this.#written.has(id) && !this.#deleted.has(id);
    });
    const written = [...this.#written.values()].map(({ result }) => result);
    return [...untouched, ...written.filter((object) => object.kind === kind.kind)].map(arrived);
  }

  contractOf(kind: Kind) {
    return this.standing.source.contractOf(kind);
  }

  apiVersionOf(group: string, kind: string) {
    return this.standing.source.apiVersionOf(group, kind);
  }

  kubeletVersions(): Map<string, string> {
    return new Map();
  }

  readonly dryRun = async (object: KubeObject): Promise<KubeObject> => {
    const earlier = this.#written.get(idOf(refOf(object)));
    const sent = earlier?.isNew ? withValueAt(object, ['metadata', 'uid'], undefined) : object;
    try {
      return await this.standing.dryRun(sent, this.warn);
    } catch (error) {
      if (!earlier) throw error;
      // The server has not seen the earlier step, and may refuse two at once, such as a jump of two minor versions.
      const step = createMergePatch(earlier.intent, object);
      return applyMergePatch(earlier.result as unknown as Json, step) as unknown as KubeObject;
    }
  };

  /** Gives the object as it is afterwards; undefined if it is gone. */
  async perform(action: Action): Promise<KubeObject | undefined> {
    if (action.type === 'repair') return action.live;
    if (action.type === 'delete') {
      this.#written.delete(idOf(refOf(action.live)));
      this.#deleted.add(idOf(refOf(action.live)));
      return undefined;
    }
    const id = idOf(refOf(action.object));
    const known = action.type === 'update' && action.quiet ? (action.expected ?? action.live) : undefined;
    const result =
      known ??
      (await this.dryRun(action.object).catch((error) => {
        throw within(`the API server refuses to ${action.type} ${describe(action.object)}`, error);
      }));
    const isNew = action.type === 'create' || this.#written.get(id)?.isNew === true;
    this.#written.set(id, { intent: action.object, result, isNew });
    return result;
  }
}
