import { readFileSync } from 'node:fs';
import { HttpTransport, moduleTransport, type Transport } from '../../extension/client/index.js';
import { KeyPairFiles } from '../../pki/key-pair-files.js';

export interface ConnectOptions {
  caFile?: string;
  insecure?: boolean;
  clientCertFile?: string;
  clientKeyFile?: string;
}

/** `target` is a URL, or a module whose default export is an `Extension`. */
export async function connect(target: string, options: ConnectOptions): Promise<Transport> {
  if (!target.includes('://')) return moduleTransport(target);
  const url = URL.parse(target);
  if (!url || !['https:', 'http:'].includes(url.protocol)) throw new Error(`${target} is not an http or https URL`);
  const { caFile, insecure, clientCertFile, clientKeyFile } = options;
  if (!clientCertFile !== !clientKeyFile) throw new Error('--client-cert-file and --client-key-file go together');
  return new HttpTransport(url, {
    ca: caFile && readFileSync(caFile, 'utf8'),
    insecureSkipVerify: insecure,
    clientCertificate: clientCertFile && clientKeyFile ? new KeyPairFiles(clientCertFile, clientKeyFile) : undefined,
  });
}
