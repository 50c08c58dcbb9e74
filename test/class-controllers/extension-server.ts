import { createServer } from 'node:https';
import type { AddressInfo } from 'node:net';
import { json } from 'node:stream/consumers';
import { onTestFinished } from 'vitest';
import { HOOKS_API_VERSION } from '../../src/api/hooks/index.js';
import { kinds } from '../../src/api/names.js';
import { selfSignedCertificate } from '../../src/testing/index.js';

/** An extension with one DiscoverVariables handler, `vars`, whose behaviour a test changes as it goes. */
export async function startExtension(client, name: string) {
  const { cert, key, ca } = await selfSignedCertificate();
  const state = { variables: [] as object[], down: false, hangs: false, requests: [] as { kind: string }[] };
  const handlers = [{ name: 'vars', requestHook: { apiVersion: HOOKS_API_VERSION, hook: 'DiscoverVariables' } }];
  const server = createServer({ cert, key }, async (request, response) => {
    state.requests.push((await json(request)) as { kind: string });
    if (state.hangs) return;
    response.writeHead(state.down ? 503 : 200, { 'content-type': 'application/json' });
    response.end(JSON.stringify({ status: 'Success', handlers, variables: state.variables }));
  });
  await new Promise<void>((resolve) => server.listen(0, '127.0.0.1', resolve));
  onTestFinished(async () => {
    server.close().closeAllConnections();
    await client.delete(kinds.extensionConfig, name);
  });
  const url = `https://127.0.0.1:${(server.address() as AddressInfo).port}`;
  const caBundle = Buffer.from(ca).toString('base64');
  const config = { ...kinds.extensionConfig, metadata: { name }, spec: { clientConfig: { url, caBundle } } };
  return Object.assign(state, { url, caBundle, config, hangUp: () => server.closeAllConnections() });
}
