import type { ExtensionCaller } from '../../api/hooks/index.js';
import type { Cluster, ClusterClass } from '../../api/index.js';
import { annotations } from '../../api/names.js';
import type { KubeObject } from '../../kube/object.js';
import { INTENT } from '../../topology/bookkeeping.js';
import { admitProviderObject, type Warn } from '../../topology/preview/admit.js';
import { idOf, refOf } from '../../topology/preview/object-set.js';
import { RenderError } from '../../topology/preview/problems.js';
import { renderCluster } from '../../topology/preview/render.js';
import type { Workspace } from '../../topology/preview/workspace.js';
import type { ObjectRef, ObjectSource } from '../../topology/snapshot/source.js';
import type { Fleet, Standing } from './fleet.js';

const intentOf = (object: KubeObject | undefined): string | undefined => object?.metadata.annotations?.[INTENT];

/** The fleet that some files would have made. */
export class FileFleet implements Fleet {
  readonly #classes = new Map<string, ClusterClass>();

  constructor(
    private readonly workspace: Workspace,
    private readonly extensionsAfter: ExtensionCaller,
  ) {}

  async clusters(): Promise<Cluster[]> {
    return this.workspace.clusters().map((ref) => this.workspace.newCluster(ref));
  }

  async clusterClass(ref: ObjectRef): Promise<ClusterClass | undefined> {
    if (!this.workspace.objects.has(ref)) return undefined;
    if (!this.#classes.has(idOf(ref))) this.#classes.set(idOf(ref), this.workspace.classShape(ref));
    return this.#classes.get(idOf(ref));
  }

  async standing(stored: Cluster | undefined): Promise<Standing> {
    if (!stored) return this.#standing(undefined, []);
    try {
      const admitted = await this.workspace.admit(stored);
      const { cluster, objects } = await renderCluster(admitted, this.workspace, { validates: false });
      return { ...this.#standing(cluster, [...objects.values()]), lastApplied: stored };
    } catch (error) {
      if (!(error instanceof RenderError)) throw error;
      const note = `It cannot be rendered before the change, so it is planned as new: ${error.message}`;
      return { ...this.#standing(stored, []), lastApplied: stored, notes: [note] };
    }
  }

  async admitTemplate(template: KubeObject, warn: Warn): Promise<KubeObject> {
    return admitProviderObject(template, this.workspace.catalog, warn);
  }

  callerFor(): ExtensionCaller {
    return this.extensionsAfter;
  }

  #standing(cluster: Cluster | undefined, members: readonly KubeObject[]): Standing {
    const { workspace } = this;
    const byId = new Map(members.map((member) => [idOf(refOf(member)), member]));
    const source: ObjectSource = {
      get: (ref) => byId.get(idOf(ref)) ?? workspace.get(ref),
      listOwned: ({ kind }) => members.filter((member) => member.kind === kind),
      contractOf: workspace.contractOf,
      apiVersionOf: (group, kind) =>
        members.find((member) => member.kind === kind)?.apiVersion ?? workspace.apiVersionOf(group, kind),
      kubeletVersions: workspace.kubeletVersions,
    };
    // Nobody else writes to these objects, so an apply leaves just what was applied.
    const dryRun = async (object: KubeObject, warn: Warn): Promise<KubeObject> => {
      const known = byId.get(idOf(refOf(object)));
      const isSame = known?.apiVersion === object.apiVersion && intentOf(known) === intentOf(object);
      if (isSame) return known;
      const isProbe = object.metadata.annotations?.[annotations.dryRun] !== undefined;
      return isProbe ? workspace.catalog.stored(object) : admitProviderObject(object, workspace.catalog, warn);
    };
    return { cluster, source, dryRun, notes: [] };
  }
}
