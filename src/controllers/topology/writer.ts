import type { Cluster } from '../../api/index.js';
import { kinds, topologyFieldManager } from '../../api/names.js';
import { ApiError, type Client, type KubeObject } from '../../core/index.js';
import { applyMergePatch, type Json, type JsonObject } from '../../json/index.js';
import type { Action } from '../../topology/changes/action.js';
import { repairedOwnership } from '../../topology/changes/repair.js';
import { slimMember, slimOwner } from '../slim.js';
import { type ClusterMemory, idOf } from './memory.js';
import { clusterEcho, memberEcho } from './relevance.js';

const APPLY = { fieldManager: topologyFieldManager, force: true };

/** The server said no and stored nothing. After any other failure the write may have happened. */
export function isRefusal(error: unknown): boolean {
  if (!(error instanceof ApiError)) return false;
  // An apply that does not fit the schema's types is answered with a 500.
  if (error.status === 500) return error.message.includes('failed to create typed patch object');
  return error.status < 500 && ![404, 408, 409].includes(error.status);
}

/** Writes for one pass over one Cluster, and remembers each write until the caches show it. */
export class Writer {
  /** The Cluster as the API server last gave it. */
  cluster: Cluster;

  constructor(
    private readonly client: Client,
    private readonly memory: ClusterMemory,
    cluster: Cluster,
  ) {
    this.cluster = cluster;
  }

  /** Finds out what became of writes whose reply was lost. */
  async resolveDoubts(): Promise<void> {
    for (const [id, { apiVersion, kind, namespace, name }] of this.memory.doubts) {
      const live = await this.client.find({ apiVersion, kind }, { namespace, name });
      if (live && kind !== kinds.cluster.kind) this.#keep(live);
      else if (live && live.metadata.uid === this.memory.uid) this.#keepCluster(live as Cluster);
      this.memory.doubts.delete(id);
    }
  }

  readonly dryRun = (object: KubeObject): Promise<KubeObject> => this.client.apply(object, { ...APPLY, dryRun: true });

  /** Gives the object as it is afterwards, or as it was if it has been deleted. */
  async perform(action: Action): Promise<KubeObject> {
    if (action.type === 'delete') return this.#delete(action.live);
    if (action.type === 'repair') return this.#repair(action.live);
    const { object } = action;
    const same = action.type === 'update' && memberEcho(action.live) === memberEcho(object);
    return this.#keep(
      await this.#send(object, same ? undefined : memberEcho(object), () => this.client.apply(object, APPLY)),
    );
  }

  async patchCluster(patch: JsonObject, subresource?: 'status'): Promise<void> {
    const { cluster } = this;
    const echo = subresource
      ? undefined
      : clusterEcho(applyMergePatch(cluster as unknown as Json, patch) as unknown as Cluster);
    const write = () => this.client.mergePatch<Cluster>(kinds.cluster, cluster.metadata, patch, { subresource });
    this.#keepCluster(await this.#send(cluster, echo, write));
  }

  async #send<T>(target: KubeObject, echo: string | undefined, write: () => Promise<T>): Promise<T> {
    if (echo) this.memory.echoes.add(echo);
    try {
      return await write();
    } catch (error) {
      if (echo) this.memory.echoes.delete(echo);
      const { apiVersion, kind, metadata } = target;
      const ref = { apiVersion, kind, namespace: metadata.namespace ?? '', name: metadata.name };
      if (!isRefusal(error)) this.memory.doubts.set(idOf(target), ref);
      throw error;
    }
  }

  #keep(object: KubeObject): KubeObject {
    this.memory.saw(object);
    this.memory.writes.wrote(slimMember(object));
    return object;
  }

  #keepCluster(cluster: Cluster): void {
    this.cluster = slimOwner(cluster);
    this.memory.writes.wrote(cluster);
  }

  async #delete(live: KubeObject): Promise<KubeObject> {
    const { apiVersion, kind, metadata } = live;
    await this.#send(live, undefined, () =>
      this.client.delete({ apiVersion, kind }, metadata, { preconditions: { uid: metadata.uid } }),
    );
    this.memory.writes.deleted(live);
    return live;
  }

  /** The caches do not hold other managers' fields, so this starts from the live object. */
  async #repair({ apiVersion, kind, metadata }: KubeObject): Promise<KubeObject> {
    const live = await this.client.get({ apiVersion, kind }, metadata);
    const patch = {
      metadata: { resourceVersion: live.metadata.resourceVersion, managedFields: repairedOwnership(live) },
    };
    return this.#keep(
      await this.#send(live, undefined, () => this.client.mergePatch({ apiVersion, kind }, metadata, patch)),
    );
  }
}
