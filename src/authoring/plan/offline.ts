import type { KubeObject } from '../../kube/object.js';
import { isCrd } from '../../topology/preview/catalog.js';
import { Workspace } from '../../topology/preview/workspace.js';
import { type ExtensionOptions, Extensions } from '../extensions.js';
import { FileFleet } from './file-fleet.js';
import { type Progress, planFleet } from './plan-fleet.js';
import type { Plan } from './types.js';

export interface OfflinePlanOptions {
  /** For objects that name none. Default: `default`. */
  defaultNamespace?: string;
  crds?: readonly KubeObject[];
  extensions?: ExtensionOptions;
  onProgress?: Progress;
}

/** What the controller would do if `objects` were applied to a management cluster that holds `from`. */
export async function planOffline(
  from: readonly KubeObject[],
  objects: readonly KubeObject[],
  { defaultNamespace: namespace, crds = [], extensions = {}, onProgress }: OfflinePlanOptions = {},
): Promise<Plan> {
  const [before, after] = [new Extensions(extensions, from), new Extensions(extensions, [...from, ...objects])];
  try {
    const allCrds = [...objects.filter(isCrd), ...crds];
    const base = new Workspace(from, { namespace, crds: allCrds, extensions: before.callerFor() });
    const files = new Workspace(objects, { namespace, extensions: after.callerFor() });
    return await planFleet(files, new FileFleet(base, after.callerFor()), onProgress);
  } finally {
    await Promise.all([before.close(), after.close()]);
  }
}
