import { afterAll, beforeAll } from 'vitest';
import { kinds, labels } from '../../src/api/index.js';
import { waitFor } from '../../src/testing/index.js';
import { type FaultProxy, startFaultProxy } from '../support/fault-proxy.js';
import {
  buildClass,
  buildCluster,
  buildTemplates,
  type ManagementCluster,
  type ManagementClusterOptions,
  providerKinds,
  startManagementCluster,
} from '../support/management-cluster.js';

export const set = (field: string, source: object) => ({
  op: 'add' as const,
  path: `/spec/template/spec/${field}`,
  ...source,
});

/** A management cluster for one test file, whose controller talks through a proxy that sees its requests. */
export function useManagement(options?: ManagementClusterOptions) {
  const world = {} as { management: ManagementCluster; proxy: FaultProxy; restart(...args: string[]): Promise<void> };
  beforeAll(async () => {
    world.management = await startManagementCluster(options);
    world.proxy = await startFaultProxy(world.management.plane);
    world.restart = (...args) =>
      world.management.controller.restart([`--kubeconfig=${world.proxy.kubeconfigPath}`, ...args]);
    await world.restart();
  });
  afterAll(async () => {
    await world.management?.stop();
    await world.proxy?.stop();
  });

  /** A namespace, and shorthands for the Cluster `alpha` in it. */
  async function newSpace() {
    const space = await world.management.namespace();
    const only = async (kind, selector = labels.owned) => (await space.list(kind, selector))[0];
    const deployment = (name = 'md-0') => only(kinds.machineDeployment, `${labels.deploymentName}=${name}`);
    const controlPlane = () => only(providerKinds.controlPlane);
    let pokes = 0;
    return {
      ...space,
      only,
      deployment,
      controlPlane,
      cluster: () => space.get(kinds.cluster, 'alpha'),
      start: (changeClass?, changeCluster?) =>
        space.create(...Object.values(buildTemplates()), buildClass(changeClass), buildCluster('alpha', changeCluster)),
      editClass: (change) => space.edit(kinds.clusterClass, 'standard', ({ spec }) => change(spec)),
      editTopology: (change) => space.edit(kinds.cluster, 'alpha', ({ spec }) => change(spec.topology)),
      workerTemplate: async () =>
        space.get(providerKinds.machineTemplate, (await deployment()).spec.template.spec.infrastructureRef.name),
      controlPlaneReports: async (status: object) =>
        space.setStatus(providerKinds.controlPlane, (await controlPlane()).metadata.name, status),
      /** Waits for a condition whose message matches, and gives the message. */
      says: (reason: string, pattern: RegExp) =>
        waitFor(async () => {
          const { message } = (await space.condition('alpha', { reason })).condition;
          if (!pattern.test(message)) throw new Error(message);
          return message;
        }),
      /** Returns once a pass has seen everything up to now, by an edit that changes no object. */
      async pass() {
        await space.edit(kinds.cluster, 'alpha', ({ spec }) =>
          Object.assign(spec, { availabilityGates: [{ conditionType: `Poke${++pokes}` }] }),
        );
        return (await space.condition('alpha', {})).condition;
      },
      /** The controller's requests here since the last call, apart from watches and Events. */
      takeRequests() {
        const requests = world.proxy.requests
          .splice(0)
          .filter(({ path, watch }) => path.includes(`/${space.name}/`) && !watch && !path.includes('/events'));
        return requests.map(
          ({ method, path, query }) =>
            `${query.has('dryRun') ? 'dry-run' : method} ${path.split(`/${space.name}/`)[1].replace(/\/[^/]+/, '')}`,
        );
      },
    };
  }
  return Object.assign(world, { newSpace });
}
