// Dry runs that show what the API server really enforces. None stores anything.
import { kinds, topologyFieldManager } from '../api/names.js';
import { toApiError } from '../kube/errors.js';
import type { Client } from '../kube/index.js';

const NAME = 'topologist-probe';

/** Rejects unless the API server can call Topologist's webhook server and trusts its certificate. */
export async function callWebhook(client: Client, namespace: string): Promise<void> {
  const infrastructureRef = { apiGroup: 'infrastructure.cluster.x-k8s.io', kind: 'Probe', name: NAME };
  const metadata = { namespace, name: NAME, labels: { 'topologist/probe': '' } };
  await client.create({ ...kinds.cluster, metadata, spec: { infrastructureRef } }, { dryRun: true });
}

/** Writes as `user`'s topology controller would. Gives the refusal, or undefined if the write is let through. */
export async function refusalOfTopologyWrite(client: Client, user: string, namespace: string) {
  const spec = { clusterName: NAME, selector: { matchLabels: { 'topologist/probe': '' } } };
  const path = await client.discovery.path(kinds.machineHealthCheck, namespace);
  const { status, body } = await client.request({
    method: 'POST',
    path,
    query: { dryRun: 'All', fieldManager: topologyFieldManager },
    headers: { 'content-type': 'application/json', 'impersonate-user': user },
    body: JSON.stringify({ ...kinds.machineHealthCheck, metadata: { name: NAME }, spec }),
  });
  return status < 300 ? undefined : toApiError(`POST ${path}`, status, undefined, body);
}
