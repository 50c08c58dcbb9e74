import { type Client, changed, defineKind, type KubeObject, keyOf, type Manager } from 'topologist/core';
import { withAws } from './aws.js';
import { identityOf, ownerClusterName } from './identity.js';
import { ensureLoadBalancer } from './load-balancer.js';
import { awsNetworkCluster } from './model.js';
import { API_PORT, ensureNetwork } from './network.js';
import { GC_ANNOTATION, type Resource, wantsCollection } from './plan.js';
import { tearDown } from './teardown.js';

const PAUSED = 'cluster.x-k8s.io/paused';
const BY_CLUSTER = 'cluster';
const LOAD_BALANCER_POLL_MS = 3000;

type Cluster = KubeObject & { spec?: { paused?: boolean } };
const clusterKind = defineKind<Cluster>({ apiVersion: 'cluster.x-k8s.io/v1beta2', kind: 'Cluster' });

function isPaused({ metadata, spec }: KubeObject): boolean {
  return metadata.annotations?.[PAUSED] !== undefined || (spec as Cluster['spec'])?.paused === true;
}

function clusterKeyOf(object: KubeObject): string | undefined {
  const name = identityOf(object).clusterName;
  return name && `${object.metadata.namespace}/${name}`;
}

/** The object and its Cluster, if it has one. Read live: a pause or an opt-out must never be missed. */
async function withCluster(client: Client, object: KubeObject): Promise<KubeObject[]> {
  const key = clusterKeyOf(object);
  const found = [await client.find(awsNetworkCluster, object.metadata), key && (await client.find(clusterKind, key))];
  return [found[0] || object, ...(found[1] ? [found[1]] : [])];
}

export function addAwsController(manager: Manager, gates: { ExternalResourceGC: boolean }): void {
  // Each deletion is an Event, and one cluster may have hundreds.
  const events = manager.recorder('aws-infrastructure', { perObject: { burst: 10_000, perSecond: 1 } });
  const objects = manager.cache.informer(awsNetworkCluster).addIndex(BY_CLUSTER, clusterKeyOf);
  const steered = changed((each) => [
    isPaused(each),
    each.metadata.annotations?.[GC_ANNOTATION],
    ownerClusterName(each),
  ]);

  manager
    .model(awsNetworkCluster, {
      concurrency: 4,
      resyncMs: 600_000,
      backoff: { baseMs: 100, maxMs: 60_000 },
      async reconcile(object, { client, signal }) {
        if (!ownerClusterName(object)) return { waiting: 'No Cluster owns it yet' };
        if ((await withCluster(client, object)).some(isPaused)) {
          return object.status?.initialization?.provisioned ? {} : { waiting: 'It or its Cluster is paused' };
        }
        const identity = identityOf(object);
        return withAws(object.spec.region, signal, async (aws) => {
          const network = await ensureNetwork(aws, identity, object);
          const { host, state, targetGroupArn } = await ensureLoadBalancer(aws, identity, network);
          const status = { ...network, targetGroupArn };
          if (state !== 'active') {
            return { status, waiting: `The API load balancer is ${state}`, requeueAfter: LOAD_BALANCER_POLL_MS };
          }
          if (object.spec.controlPlaneEndpoint?.host !== host) {
            const spec = { controlPlaneEndpoint: { host, port: API_PORT } };
            await client.mergePatch(awsNetworkCluster, object.metadata, {
              metadata: { uid: object.metadata.uid },
              spec,
            });
          }
          const zones = object.spec.network.subnets.map(({ availabilityZone }) => availabilityZone);
          const failureDomains = zones.map((name) => ({ name, controlPlane: true }));
          return { status: { ...status, failureDomains, initialization: { provisioned: true } } };
        });
      },
      async finalize(object, { client, signal, log }) {
        const steering = await withCluster(client, object);
        if (steering.some(isPaused)) throw new Error('nothing is deleted while it or its Cluster is paused');
        const collect = gates.ExternalResourceGC && wantsCollection(steering);
        const onDeleted = ({ type, id }: Resource) => {
          log.info({ type, id }, 'deleted');
          events.normal(object, 'Deleted', `Deleted the ${type} ${id}`);
          return events.flush();
        };
        await withAws(object.spec.region, signal, (aws) => tearDown(aws, identityOf(object), { collect, onDeleted }));
      },
    })
    .watches(objects, keyOf, { when: (event) => event.type === 'update' && steered(event) })
    .watches(clusterKind, (cluster) => objects.byIndex(BY_CLUSTER, keyOf(cluster)).map(keyOf), {
      when: (event) => event.type === 'update' && steered(event),
    });
}
