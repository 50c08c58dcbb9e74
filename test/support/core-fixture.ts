import { randomUUID } from 'node:crypto';
import { pino } from 'pino';
import { afterAll, beforeAll, beforeEach, onTestFinished } from 'vitest';
import {
  Client,
  type ClientOptions,
  defineKind,
  type KubeObject,
  Manager,
  type ManagerOptions,
} from '../../src/core/index.js';
import { type ControlPlane, type ControlPlaneOptions, startControlPlane } from '../../src/testing/index.js';
import { startFaultProxy } from './fault-proxy.js';

export const ConfigMap = defineKind<KubeObject & { data?: Record<string, string> }>({
  apiVersion: 'v1',
  kind: 'ConfigMap',
});

/** One control plane for the file, and a fresh namespace for each test. What it hands out ends with the test. */
export function coreFixture(options: ControlPlaneOptions = {}) {
  const fixture = {
    plane: undefined as unknown as ControlPlane,
    client: undefined as unknown as Client,
    namespace: '',
    /** What this test's managers logged. */
    logs: [] as Record<string, unknown>[],

    configMap(name: string, data: Record<string, string> = {}, metadata = {}) {
      return {
        apiVersion: 'v1',
        kind: 'ConfigMap',
        metadata: { namespace: fixture.namespace, name, ...metadata },
        data,
      };
    },

    key: (name: string) => `${fixture.namespace}/${name}`,

    async connect(kubeconfig: string, clientOptions: ClientOptions = {}) {
      const client = await Client.load({ kubeconfig, ...clientOptions });
      onTestFinished(() => client.close());
      return client;
    },

    async proxied(proxyOptions = {}, clientOptions: ClientOptions = {}) {
      const proxy = await startFaultProxy(fixture.plane, proxyOptions);
      onTestFinished(() => proxy.stop());
      return { proxy, client: await fixture.connect(proxy.kubeconfigPath, clientOptions) };
    },

    manager(managerOptions: ManagerOptions = {}, client?: Client) {
      const { logs, namespace } = fixture;
      const log = pino({ level: 'debug' }, { write: (line) => logs.push(JSON.parse(line)) });
      const cache = { namespace, backoff: { baseMs: 10, maxMs: 200 }, ...managerOptions.cache };
      const manager = new Manager(client ?? fixture.client, { log, ...managerOptions, cache });
      onTestFinished(() => manager.stop());
      return manager;
    },
  };
  beforeAll(async () => {
    fixture.plane = await startControlPlane(options);
    fixture.client = await Client.load({ kubeconfig: fixture.plane.kubeconfigPath });
  });
  beforeEach(async () => {
    fixture.logs = [];
    fixture.namespace = `test-${randomUUID().slice(0, 8)}`;
    await fixture.client.create({ apiVersion: 'v1', kind: 'Namespace', metadata: { name: fixture.namespace } });
  });
  afterAll(async () => {
    await fixture.client?.close();
    await fixture.plane?.stop();
  });
  return fixture;
}

/** A promise that the test resolves. */
export function gate() {
  let open = () => {};
  const opened = new Promise<void>((resolve) => {
    open = resolve;
  });
  return { open, opened };
}
