import { pino } from 'pino';
import { afterAll, afterEach, beforeAll } from 'vitest';
import { clusterApiCrds, kinds } from '../../src/api/index.js';
import { ControllerContext } from '../../src/controllers/context.js';
import { DEFAULT_SETTINGS } from '../../src/controllers/options.js';
import { Client, Manager } from '../../src/core/index.js';
import { type ControlPlane, startControlPlane, waitFor } from '../../src/testing/index.js';
import { providerCrds } from '../support/builders.js';
import { type FaultProxy, startFaultProxy } from '../support/fault-proxy.js';

/** A control plane for the file, on which each test runs only the parts that it is about, in this process. */
export function useHarness() {
  const running: ControllerContext[] = [];
  const warnings: string[] = [];

  const harness = {
    plane: undefined as unknown as ControlPlane,
    /** Sees the requests of the parts, and none of the test's own. */
    proxy: undefined as unknown as FaultProxy,
    client: undefined as unknown as Client,
    /** What the API server has told `client`. */
    warnings,

    async run(parts, { settings = {}, direct = false, ...options }: Record<string, unknown> = {}) {
      const kubeconfig = (direct ? harness.plane : harness.proxy).kubeconfigPath;
      const manager = await Manager.create({ kubeconfig, log: pino({ level: 'silent' }), ...options });
      const context = new ControllerContext(manager, { ...DEFAULT_SETTINGS, ...(settings as object) });
      running.push(context);
      for (const register of parts) register(context);
      await manager.start();
      return context;
    },

    /** The requests since the last call, apart from watches, as `METHOD path`. */
    takeRequests: () =>
      harness.proxy.requests
        .splice(0)
        .filter(({ watch }) => !watch)
        .map(({ method, path }) => `${method} ${path}`),

    takeWrites: () => harness.takeRequests().filter((request) => !request.startsWith('GET')),

    async namespace() {
      const { client } = harness;
      const namespace = (await client.create({ ...kinds.namespace, metadata: { generateName: 't-' } })).metadata.name;
      return {
        name: namespace,
        async create(...objects) {
          let last;
          for (const each of objects)
            last = await client.create({ ...each, metadata: { ...each.metadata, namespace } });
          return last;
        },
        find: (kind, name) => client.find(kind, { namespace, name }),
        patch: (kind, name, patch, options?) => client.mergePatch(kind, { namespace, name }, patch, options),
        delete: (kind, name) => client.delete(kind, { namespace, name }),
      };
    },

    /** Waits for a condition that describes the object's present generation, and returns both. */
    condition: (kind, key, type, status) =>
      waitFor(async () => {
        const object = await harness.client.get(kind, key);
        const condition = object.status?.conditions?.find((each) => each.type === type);
        if (condition?.status === status && condition.observedGeneration === object.metadata.generation) {
          return { object, condition };
        }
        throw new Error(`${type} is ${JSON.stringify(condition)}`);
      }),
  };

  beforeAll(async () => {
    harness.plane = await startControlPlane({ crds: [...clusterApiCrds(), ...providerCrds()] });
    harness.proxy = await startFaultProxy(harness.plane);
    const onWarning = (warning) => warnings.push(warning);
    harness.client = await Client.load({ kubeconfig: harness.plane.kubeconfigPath, onWarning });
  });

  afterEach(async () => {
    for (const { manager, extensions } of running.splice(0)) await manager.stop().then(() => extensions.close());
    harness.proxy.heal();
    harness.takeRequests();
    warnings.length = 0;
  });

  afterAll(async () => {
    await harness.client?.close();
    await harness.proxy?.stop();
    await harness.plane?.stop();
  });

  return harness;
}
