import type { KubeObject } from '../../kube/object.js';
import { TopologyError, within } from '../error.js';
import { type NameInputs, type NameSource, prefixedName, templatedName } from '../names.js';
import type { Role } from '../roles.js';
import type { Snapshot } from '../snapshot/snapshot.js';

/** Gives each role its template, and its name: that of the object which plays it, or else a new one. */
export class DesiredContext {
  constructor(
    readonly snapshot: Snapshot,
    readonly names: NameSource,
  ) {}

  template(role: Role): KubeObject {
    const template = this.snapshot.blueprint.templates.get(role);
    if (!template) throw new TopologyError(`the ClusterClass has no template for ${role}`);
    return template;
  }

  partName(role: Role, prefix: string): string {
    return this.snapshot.current.objects.get(role)?.metadata.name ?? prefixedName(prefix, this.names(role));
  }

  mainName(role: Role, prefix: string, naming?: { template?: string }, inputs?: Partial<NameInputs>): string {
    const existing = this.snapshot.current.objects.get(role);
    if (existing || !naming?.template) return this.partName(role, prefix);
    const cluster = { name: this.snapshot.cluster.metadata.name };
    try {
      return templatedName(naming.template, { ...inputs, cluster, random: this.names(role) });
    } catch (error) {
      throw within(role, error);
    }
  }
}
