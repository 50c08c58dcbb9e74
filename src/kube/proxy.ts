import { BlockList, isIP, type Socket } from 'node:net';
import { type buildConnector, Client } from 'undici';

/** The proxy that `HTTPS_PROXY` and `NO_PROXY` choose for a server. Loopback is always reached directly. */
export function proxyFromEnvironment(server: URL, env = process.env): string | undefined {
  const proxy = server.protocol === 'https:' ? env.HTTPS_PROXY || env.https_proxy : undefined;
  if (!proxy) return undefined;
  const host = server.hostname.replace(/^\[|\]$/g, '');
  const exceptions = ['localhost', '127.0.0.0/8', '::1', ...(env.NO_PROXY || env.no_proxy || '').split(/[\s,]+/)];
  if (exceptions.some((entry) => covers(entry.toLowerCase(), host, server.port || '443'))) return undefined;
  return proxy.includes('://') ? proxy : `http://${proxy}`;
}

function covers(entry: string, host: string, port: string): boolean {
  if (entry === '*') return true;
  const [network = '', bits] = entry.split('/');
  if (bits !== undefined) {
    const version = isIP(network);
    if (!version || version !== isIP(host) || !/^\d+$/.test(bits) || +bits > (version === 4 ? 32 : 128)) return false;
    const range = new BlockList();
    const family = version === 4 ? 'ipv4' : 'ipv6';
    range.addSubnet(network, Number(bits), family);
    return range.check(host, family);
  }
  const domain = entry.replace(/^\*?\./, '');
  return domain !== '' && [host, `${host}:${port}`].some((name) => name === domain || name.endsWith(`.${domain}`));
}

/** Runs `connect` inside a CONNECT tunnel. */
export function throughProxy(
  proxyUrl: string,
  server: URL,
  connect: buildConnector.connector,
): buildConnector.connector {
  const proxy = new URL(proxyUrl);
  if (!/^https?:$/.test(proxy.protocol)) throw new Error(`proxy-url: ${proxy.protocol} proxies are not supported`);
  if (server.protocol !== 'https:') throw new Error('proxy-url: only an https server can be reached through a proxy');
  const target = `${server.hostname}:${server.port || 443}`;
  const headers: Record<string, string> = { host: target };
  if (proxy.username) {
    const login = `${decodeURIComponent(proxy.username)}:${decodeURIComponent(proxy.password)}`;
    headers['proxy-authorization'] = `Basic ${Buffer.from(login).toString('base64')}`;
  }
  const open = async (): Promise<Socket> => {
    const client = new Client(proxy.origin, { headersTimeout: 10_000 });
    try {
      const { statusCode, socket } = await client.connect({ path: target, headers });
      if (statusCode === 200) return socket as Socket;
      socket.destroy();
      throw new Error(`the proxy ${proxy.host} answered ${statusCode}`);
    } finally {
      await client.close();
    }
  };
  return (options, callback) => {
    open()
      .then((httpSocket) => connect({ ...options, httpSocket }, callback))
      .catch((error) => callback(error, null));
  };
}
