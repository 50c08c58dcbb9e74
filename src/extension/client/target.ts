import { Buffer } from 'node:buffer';
import type { KeyPairFiles } from '../../pki/key-pair-files.js';
import { HttpTransport } from './http-transport.js';
import type { Transport } from './transport.js';

export interface ServiceTarget {
  namespace: string;
  name: string;
  path?: string;
  port?: number;
}

/** An ExtensionConfig's `spec.clientConfig`. */
export interface Target {
  url?: string;
  service?: ServiceTarget;
  /** PEM in base64. */
  caBundle?: string;
}

export function urlOf({ url, service }: Target): URL {
  if (service) {
    const address = URL.parse(`https://${service.name}.${service.namespace}.svc:${service.port ?? 443}`);
    if (!address) throw new Error('spec.clientConfig.service: the name, namespace and port do not make an address');
    address.pathname = service.path ?? '';
    return address;
  }
  if (!url) throw new Error('spec.clientConfig: either url or service is required');
  const address = URL.parse(url);
  if (address?.protocol !== 'https:') throw new Error('spec.clientConfig.url: must be an https URL');
  return address;
}

/** Reaches the target itself. A Service resolves only inside its cluster. */
export function directTransport(target: Target, clientCertificate?: KeyPairFiles): Transport {
  const ca = target.caBundle ? Buffer.from(target.caBundle, 'base64').toString() : undefined;
  return new HttpTransport(urlOf(target), { ca, clientCertificate });
}

/** Reaches a Service from outside its cluster. `apiServer` posts to the API server with the user's credentials. */
export function serviceProxyTransport(service: ServiceTarget, apiServer: Pick<Transport, 'post'>): Transport {
  const [namespace, name] = [service.namespace, service.name].map(encodeURIComponent);
  const { pathname } = urlOf({ service });
  const proxy = `/api/v1/namespaces/${namespace}/services/https:${name}:${service.port ?? 443}/proxy`;
  return {
    address: `Service ${service.namespace}/${service.name}, through the API server`,
    post: (path, body, signal) => apiServer.post(proxy + pathname.replace(/\/$/, '') + path, body, signal),
  };
}
