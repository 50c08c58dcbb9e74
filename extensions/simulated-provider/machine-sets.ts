import { type Client, withOwner } from 'topologist/core';
import { kinds, labels, type Workers } from './api.js';
import { type Group, membersOf } from './machines.js';
import { isRunning, type MachineState } from './step.js';

/** A deployment's MachineSets, one for each revision. Their deletion is what frees the templates that they name. */
export class MachineSets {
  private constructor(
    private readonly client: Client,
    private readonly group: Group,
    private readonly sets: Workers[],
  ) {}

  static async of(client: Client, group: Group): Promise<MachineSets> {
    const sets = await client.list(kinds.machineSet, membersOf(group.object));
    const staying = sets.filter(({ metadata }) => !metadata.deletionTimestamp);
    return new MachineSets(client, group, staying);
  }

  /** The set of the deployment's present revision, which is created if need be. */
  async current(): Promise<Workers> {
    const { object, template, revision, replicas } = this.group;
    const existing = this.sets.find(({ metadata }) => metadata.labels?.[labels.revision] === revision);
    if (existing) return existing;
    const matchLabels = { [labels.group]: object.metadata.uid ?? '', [labels.revision]: revision };
    const all = { ...template.metadata?.labels, ...matchLabels };
    const set = {
      ...kinds.machineSet,
      metadata: { generateName: `${object.metadata.name}-`, namespace: object.metadata.namespace, labels: all },
      spec: {
        clusterName: template.spec.clusterName,
        replicas: this.sets.length > 0 ? 1 : replicas,
        selector: { matchLabels },
        template: { metadata: { labels: all }, spec: template.spec },
      },
    };
    const created = (await this.client.create(withOwner(set, object))) as Workers;
    this.sets.push(created);
    return created;
  }

  /** Brings each set's counts in line with its Machines, and deletes the outdated sets that have none. */
  async follow(machines: readonly MachineState[]): Promise<void> {
    for (const { metadata, spec, status } of this.sets) {
      const revision = metadata.labels?.[labels.revision];
      const own = machines.filter((machine) => machine.revision === revision);
      const [replicas, readyReplicas] = [own.length, own.filter(isRunning).length];
      if (replicas === 0 && revision !== this.group.revision) {
        await this.client.delete(kinds.machineSet, metadata);
        continue;
      }
      if (spec.replicas !== replicas) await this.client.mergePatch(kinds.machineSet, metadata, { spec: { replicas } });
      if (status?.replicas === replicas && status.readyReplicas === readyReplicas) continue;
      const counts = { replicas, readyReplicas, availableReplicas: readyReplicas };
      await this.client.mergePatch(kinds.machineSet, metadata, { status: counts }, { subresource: 'status' });
    }
  }
}
