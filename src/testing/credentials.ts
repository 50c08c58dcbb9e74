import { mkdir, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import type { Certificate } from '../pki/index.js';

/** Writes `tls.crt`, `tls.key` and `ca.crt`, as a mounted Secret has them, and returns the directory. */
export async function writeCertificate(directory: string, { cert, key, ca }: Certificate): Promise<string> {
  await mkdir(directory, { recursive: true });
  await writeFile(join(directory, 'tls.key'), key, { mode: 0o600 });
  await writeFile(join(directory, 'tls.crt'), cert);
  await writeFile(join(directory, 'ca.crt'), ca);
  return directory;
}

export function base64(text: string): string {
  return Buffer.from(text).toString('base64');
}

export function kubeconfigText(server: string, ca: string, token: string): string {
  const name = 'topologist';
  const kubeconfig = {
    apiVersion: 'v1',
    kind: 'Config',
    'current-context': name,
    contexts: [{ name, context: { cluster: name, user: name } }],
    clusters: [{ name, cluster: { server, 'certificate-authority-data': base64(ca) } }],
    users: [{ name, user: { token } }],
  };
  return `${JSON.stringify(kubeconfig, null, 2)}\n`;
}
