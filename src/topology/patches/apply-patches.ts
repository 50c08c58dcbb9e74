import type { ExtensionCaller } from '../../api/hooks/index.js';
import type { Cluster, ClusterClass, ClusterClassPatch } from '../../api/index.js';
import type { Group } from '../desired/group.js';
import { TopologyError, within } from '../error.js';
import { applyExternal, requestItem } from './external.js';
import { applyInline, type InlineOptions } from './inline.js';
import { itemsOf, resultOf } from './items.js';
import { Scope } from './variables.js';

export interface PatchOptions extends InlineOptions {
  extensions?: ExtensionCaller;
  /** Default true. */
  validate?: boolean;
}

function required(extensions: ExtensionCaller | undefined): ExtensionCaller {
  if (!extensions) throw new TopologyError('it calls an extension, but the RuntimeSDK gate is off');
  return extensions;
}

/** Runs the class's patches in order, then its validations, and gives the groups with their patched objects. */
export async function applyPatches(
  cluster: Cluster,
  clusterClass: ClusterClass,
  groups: Group[],
  { extensions, observer, pause, validate = true }: PatchOptions,
): Promise<Group[]> {
  const patches = clusterClass.spec.patches ?? [];
  if (patches.length === 0) return groups;
  const items = itemsOf(cluster, groups);
  const inline = new Scope(cluster, clusterClass, 'inline');
  const named = ({ name }: ClusterClassPatch): string => `patch ${JSON.stringify(name)}`;

  let scope = inline;
  for (const [index, patch] of patches.entries()) {
    scope = patch.external ? new Scope(cluster, clusterClass, patch.name) : inline;
    try {
      if (patch.definitions?.length) await applyInline(patch, index, items, scope, { observer, pause });
      else if (patch.external?.generatePatchesExtension) {
        await applyExternal(patch.external, index, items, scope, required(extensions), observer);
      } else throw new TopologyError('it has neither definitions nor external.generatePatchesExtension');
    } catch (error) {
      throw within(named(patch), error);
    }
  }

  // As in Cluster API, every validation gets the variables of the last patch, not those of its own.
  for (const patch of validate ? patches : []) {
    const { validateTopologyExtension: handler, settings } = patch.external ?? {};
    if (!handler) continue;
    try {
      const sent = items.map((item) => requestItem(item, scope));
      await required(extensions).call('ValidateTopology', handler, { settings, variables: scope.global, items: sent });
    } catch (error) {
      throw within(named(patch), error);
    }
  }

  const results = new Map(items.map((item) => [item.piece.role, resultOf(item)]));
  return groups.map((group) => ({
    ...group,
    main: results.get(group.role) ?? group.main,
    parts: group.parts.map((part) => ({ ...part, object: results.get(part.role) ?? part.object })),
  }));
}
