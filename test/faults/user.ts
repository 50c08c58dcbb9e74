import { isAlreadyExists } from '../../src/kube/index.js';
import { waitFor } from '../../src/testing/index.js';

/** Writes in one namespace, past the proxies, and tries again while the API server or a webhook is down. */
export function userIn(client, namespace: string, signal: AbortSignal) {
  const insist = (description: string, write: () => Promise<unknown>) =>
    waitFor(() => write().then(() => true), { description, timeoutMs: 300_000, intervalMs: 1000, signal });
  const placed = (object) => ({ ...object, metadata: { namespace, ...object.metadata } });
  return {
    create: (object) =>
      insist(`the creation of ${object.kind} ${object.metadata.name}`, () =>
        client.create(placed(object)).catch((error) => isAlreadyExists(error) || Promise.reject(error)),
      ),
    patch: (kind, name: string, patch: object, options?) =>
      insist(`a patch of ${kind.kind} ${name}`, () => client.mergePatch(kind, { namespace, name }, patch, options)),
    delete: (kind, name: string) =>
      insist(`the deletion of ${kind.kind} ${name}`, () => client.delete(kind, { namespace, name })),
  };
}
