import type { Cluster } from '../../api/index.js';
import { finalizers, kinds } from '../../api/names.js';
import {
  addFinalizer,
  changed,
  hasFinalizer,
  type Informer,
  keyOf,
  type ReconcileContext,
  removeFinalizer,
} from '../../core/index.js';
import type { ControllerContext } from '../context.js';
import { BY_CLUSTER } from '../informers.js';
import { hasPausedAnnotation, passesWatchFilter } from '../scope.js';
import { releaseTemplates, type TemplateUser } from './release.js';

const CONCURRENCY = 10;

/** Holds each of a topology's MachineDeployments and MachineSets until its unused templates are deleted. */
export function registerTemplateCleanup(context: ControllerContext): void {
  const { machineDeployments, machineSets } = context.informers;
  register(context, machineDeployments as Informer<TemplateUser>, finalizers.machineDeploymentTopology);
  register(context, machineSets as Informer<TemplateUser>, finalizers.machineSetTopology);
}

function register(context: ControllerContext, users: Informer<TemplateUser>, finalizer: string): void {
  const { informers, providerKinds, options } = context;

  /** A live object should have the finalizer, and one that is being deleted should lose it. */
  const needsWork = (user: TemplateUser | undefined): user is TemplateUser =>
    user !== undefined &&
    !hasPausedAnnotation(user) &&
    hasFinalizer(user, finalizer) === (user.metadata.deletionTimestamp !== undefined);

  async function reconcile(key: string, run: ReconcileContext): Promise<void> {
    const cached = users.get(key);
    if (!needsWork(cached)) return;
    const { client } = run;
    const clusterKey = { namespace: cached.metadata.namespace, name: cached.spec.clusterName };
    if (!cached.metadata.deletionTimestamp) {
      if (informers.clusters.get(clusterKey)) await addFinalizer(client, cached, finalizer);
      return;
    }
    // The cache may not show a pause yet, or that the name now belongs to another object.
    const cluster = await client.find<Cluster>(kinds.cluster, clusterKey);
    if (cluster && (cluster.spec?.paused || !passesWatchFilter(cluster, options))) return;
    const live = await client.find(users.kind, key);
    if (!needsWork(live) || live.metadata.uid !== cached.metadata.uid) return;
    await releaseTemplates(live, providerKinds, run);
    await removeFinalizer(client, live, finalizer);
  }

  const name = `topology/${users.kind.kind.toLowerCase()}`;
  context.writeGate
    .controller({ name, concurrency: CONCURRENCY, resyncMs: options.syncPeriodMs, reconcile })
    .for(users, { when: ({ object }) => needsWork(object) })
    .watches(informers.clusters, (cluster) => users.byIndex(BY_CLUSTER, keyOf(cluster)).filter(needsWork).map(keyOf), {
      when: changed(({ spec }) => spec?.paused),
    });
}
