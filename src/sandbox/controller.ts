import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { kinds } from '../api/names.js';
import { pluralOf } from '../kube/crd.js';
import type { Kind } from '../kube/object.js';
import {
  type ControlPlane,
  freePort,
  installWebhooks,
  issueCertificate,
  type ManagedProcess,
  startProcess,
  type WebhookRegistration,
  writeCertificate,
} from '../testing/index.js';

/** Starts `topologist run`, with `args` after the usual flags, and resolves once it is ready. */
export type StartController = (args?: readonly string[], signal?: AbortSignal) => Promise<ManagedProcess>;

/** A file of this package. The sources and the build are equally deep, so this works from both. */
export function packagePath(path: string): string {
  return fileURLToPath(new URL(`../../${path}`, import.meta.url));
}

/**
 * Registers the controller's webhooks with the control plane. From then on Clusters, ClusterClasses and
 * ExtensionConfigs can be written only while a controller runs. `command` may name any program with the same flags.
 */
export async function attachController(
  plane: ControlPlane,
  [executable, ...command]: readonly [string, ...string[]] = [process.execPath, packagePath('dist/cli/main.js'), 'run'],
): Promise<StartController> {
  const [webhookPort, healthPort] = [await freePort(), await freePort()];
  const certificate = await issueCertificate(plane.authority, { hosts: ['127.0.0.1'] });
  const certificateDirectory = await writeCertificate(join(plane.directory, 'webhook'), certificate);
  await installWebhooks(plane, {
    url: `https://127.0.0.1:${webhookPort}`,
    ca: certificate.ca,
    webhooks: [
      webhook('mutating', kinds.cluster),
      webhook('mutating', kinds.extensionConfig),
      webhook('validating', kinds.cluster, ['CREATE', 'UPDATE', 'DELETE']),
      webhook('validating', kinds.clusterClass, ['CREATE', 'UPDATE', 'DELETE']),
      webhook('validating', kinds.extensionConfig),
    ],
  });
  const flags = [
    `--kubeconfig=${plane.kubeconfigPath}`,
    `--webhook-port=${webhookPort}`,
    `--webhook-cert-dir=${certificateDirectory}`,
    `--health-addr=127.0.0.1:${healthPort}`,
    '--diagnostics-address=0',
    '--feature-gates=ClusterTopology=true,RuntimeSDK=true,MachinePool=true,MachineTaintPropagation=true',
  ];
  return async (args = [], signal) => {
    const controller = startProcess(executable, [...command, ...flags, ...args], {
      name: 'the controller',
      logPath: join(plane.directory, 'controller.log'),
    });
    await controller.waitUntilReady(async () => (await fetch(`http://127.0.0.1:${healthPort}/readyz`)).ok, signal);
    return controller;
  };
}

function webhook(
  type: WebhookRegistration['type'],
  { apiVersion, kind }: Kind,
  operations?: WebhookRegistration['operations'],
): WebhookRegistration {
  const path = `/${type === 'mutating' ? 'mutate' : 'validate'}-${apiVersion.replace(/[./]/g, '-')}-${kind.toLowerCase()}`;
  return { type, path, apiVersion, resource: pluralOf(kind), operations };
}
