import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { attachController, packagePath } from '../../src/sandbox/controller.js';
import { type ControlPlane, type ManagedProcess, startProcess, waitFor } from '../../src/testing/index.js';
import { type FaultProxy, startFaultProxy } from '../support/fault-proxy.js';

const FLAGS = [
  '--standalone',
  '--clustertopology-concurrency=25',
  '--leader-elect',
  '--leader-elect-resource-namespace=default',
  '--leader-elect-lease-duration=6s',
  '--leader-elect-renew-deadline=5s',
  '--leader-elect-retry-period=500ms',
  // A resync would cover up for an event that the controller has missed.
  '--sync-period=24h',
];

export interface Replica {
  proxy: FaultProxy;
  /** Undefined until it has started. */
  process?: ManagedProcess;
}

export type Replicas = Awaited<ReturnType<typeof startReplicas>>;

/** Two controllers, each behind its own proxy and started again whenever it ends. The first serves the webhooks. */
export async function startReplicas(plane: ControlPlane, signal: AbortSignal) {
  const startWithWebhooks = await attachController(plane);
  const startWithout = async (flags: string[]) => {
    const quiet = ['--webhook-port=0', '--health-addr=0', '--diagnostics-address=0'];
    const gates = '--feature-gates=ClusterTopology=true,RuntimeSDK=true,MachinePool=true';
    const args = [packagePath('dist/cli/main.js'), 'run', ...quiet, gates, ...flags];
    return startProcess(process.execPath, args, { logPath: join(plane.directory, 'controller.log') });
  };
  const all: Replica[] = [{ proxy: await startFaultProxy(plane) }, { proxy: await startFaultProxy(plane) }];
  let leader: Replica | undefined;

  const supervisors = all.map(async (replica, at) => {
    replica.proxy.inject(({ write, path }) => {
      if (write && path.includes('/leases')) leader = replica;
      replica.proxy.requests.length = 0;
      return undefined;
    });
    const flags = [...FLAGS, `--kubeconfig=${replica.proxy.kubeconfigPath}`];
    while (!signal.aborted) {
      replica.process = await [startWithWebhooks, startWithout][at](flags, signal).catch(() => undefined);
      if (signal.aborted) await replica.process?.stop('SIGKILL');
      await replica.process?.exited;
      replica.process = undefined;
      if (leader === replica) leader = undefined;
      await sleep(200);
    }
  });

  return {
    all,
    /** Waits until both replicas run and one of them writes the Lease. */
    leader: () =>
      waitFor(() => all.every(({ process }) => process) && leader, {
        description: 'a leader and a standby',
        timeoutMs: 300_000,
        signal,
      }),
    /** Call it once `signal` has aborted. */
    async stop() {
      await Promise.all([...all.map(({ process }) => process?.stop('SIGKILL')), ...supervisors]);
      await Promise.all(all.map(({ proxy }) => proxy.stop()));
    },
  };
}
