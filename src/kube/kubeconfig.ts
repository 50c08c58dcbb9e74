import { readFileSync } from 'node:fs';
import { dirname, resolve } from 'node:path';
import { parse, YAMLParseError } from 'yaml';
import { z } from 'zod';
import type { Connection } from './connection.js';
import { type CredentialSource, pluginCredentials, tokenFileCredentials } from './credentials.js';
import { messageOf, SchemaError } from './errors.js';

const MAX_KUBECONFIG_TEXT = 1024 * 1024;

const text = z.string().nullish();
const clusterSchema = z.object({
  server: text,
  'certificate-authority': text,
  'certificate-authority-data': text,
  'tls-server-name': text,
  'insecure-skip-tls-verify': z.boolean().nullish(),
  'proxy-url': text,
});
const userSchema = z.object({
  token: text,
  tokenFile: text,
  username: text,
  password: text,
  'client-certificate': text,
  'client-certificate-data': text,
  'client-key': text,
  'client-key-data': text,
  as: text,
  'as-groups': z.array(z.string()).nullish(),
  exec: z.looseObject({ command: z.string() }).nullish(),
  'auth-provider': z.looseObject({}).nullish(),
});
const contextSchema = z.object({ cluster: text, user: text, namespace: text });
const kubeconfigSchema = z.object({
  'current-context': text,
  clusters: z.array(z.object({ name: z.string(), cluster: clusterSchema })).nullish(),
  users: z.array(z.object({ name: z.string(), user: userSchema.nullish() })).nullish(),
  contexts: z.array(z.object({ name: z.string(), context: contextSchema })).nullish(),
});
type Kubeconfig = z.infer<typeof kubeconfigSchema>;
type User = z.infer<typeof userSchema>;

/** Merges as kubectl does: the first file to set a name or the current context wins. */
export function connectionFromFiles(paths: readonly string[], context?: string): Connection {
  const configs = paths.map((path) => withAbsolutePaths(read(readFileSync(path, 'utf8'), path), dirname(path)));
  return connect(select(configs, context, `kubeconfig ${paths.join(', ')}`));
}

/** For a kubeconfig that someone else wrote, as in a Secret: it may not run programs or read this machine's files. */
export function connectionFromText(kubeconfig: string, context?: string): Connection {
  if (kubeconfig.length > MAX_KUBECONFIG_TEXT) throw new Error('kubeconfig text is longer than 1 MiB');
  const selected = select([read(kubeconfig, 'text')], context, 'kubeconfig text');
  const fields: Record<string, unknown> = { ...selected.cluster, ...selected.user };
  const local = ['exec', 'auth-provider', 'tokenFile', 'client-certificate', 'client-key', 'certificate-authority'];
  const refused = local.find((field) => fields[field]);
  if (refused) throw new Error(`kubeconfig text may not use ${refused}: only inline credentials are accepted`);
  return connect(selected);
}

function read(yaml: string, origin: string): Kubeconfig {
  let document: unknown;
  try {
    document = parse(yaml, { prettyErrors: true, logLevel: 'error' });
  } catch (error) {
    // The parser's own message quotes the line, which may hold a token.
    const why = error instanceof YAMLParseError ? `${error.code} on line ${error.linePos?.[0].line}` : messageOf(error);
    throw new Error(`kubeconfig ${origin} is not YAML: ${why}`);
  }
  const { data, error } = kubeconfigSchema.safeParse(document ?? {});
  if (error) throw new SchemaError(`kubeconfig ${origin}`, error);
  return data;
}

function withAbsolutePaths(config: Kubeconfig, directory: string): Kubeconfig {
  for (const { cluster } of config.clusters ?? []) {
    cluster['certificate-authority'] &&= resolve(directory, cluster['certificate-authority']);
  }
  for (const { user } of config.users ?? []) {
    if (!user) continue;
    for (const field of ['tokenFile', 'client-certificate', 'client-key'] as const) {
      user[field] &&= resolve(directory, user[field]);
    }
    if (user.exec?.command.includes('/')) user.exec.command = resolve(directory, user.exec.command);
  }
  return config;
}

function select(configs: Kubeconfig[], wanted: string | undefined, origin: string) {
  const named = <T extends { name: string }>(
    what: string,
    name: unknown,
    pick: (c: Kubeconfig) => T[] | null | undefined,
  ) => {
    const entry = configs.flatMap((config) => pick(config) ?? []).find((candidate) => candidate.name === name);
    if (!entry) throw new Error(`${origin} has no ${what} named ${JSON.stringify(name ?? '')}`);
    return entry;
  };
  const name = wanted ?? configs.map((config) => config['current-context']).find(Boolean);
  if (!name) throw new Error(`${origin} sets no current-context`);
  const { context } = named('context', name, (config) => config.contexts);
  const { cluster } = named('cluster', context.cluster, (config) => config.clusters);
  const user: User = (context.user && named('user', context.user, (config) => config.users).user) || {};
  const { server } = cluster;
  if (!server || !/^https?:\/\//.test(server) || !URL.canParse(server)) {
    throw new Error(`${origin}: the server of cluster ${context.cluster} is not an http or https URL`);
  }
  return { server, cluster, user, namespace: context.namespace };
}

function connect({ server, cluster, user, namespace }: ReturnType<typeof select>): Connection {
  return {
    server,
    ca: pem(cluster['certificate-authority-data'], cluster['certificate-authority']),
    serverName: cluster['tls-server-name'] || undefined,
    insecureSkipTlsVerify: cluster['insecure-skip-tls-verify'] ?? false,
    proxyUrl: cluster['proxy-url'] || undefined,
    namespace: namespace || undefined,
    headers: user.as ? { 'impersonate-user': user.as, 'impersonate-group': user['as-groups'] ?? [] } : {},
    credentials: credentialsOf(server, user),
  };
}

function credentialsOf(server: string, user: User): CredentialSource {
  const source = authorizationOf(server, user);
  return async (rejected) => {
    const { authorization, cert, key } = await source(rejected);
    return {
      authorization,
      cert: cert ?? pem(user['client-certificate-data'], user['client-certificate']),
      key: key ?? pem(user['client-key-data'], user['client-key']),
    };
  };
}

function authorizationOf(server: string, user: User): CredentialSource {
  if (user.tokenFile) return tokenFileCredentials(user.tokenFile);
  if (user.token) return () => ({ authorization: `Bearer ${user.token}` });
  if (user.username) {
    return () => ({
      authorization: `Basic ${Buffer.from(`${user.username}:${user.password ?? ''}`).toString('base64')}`,
    });
  }
  if (!user.exec && !user['auth-provider']) return () => ({});
  return pluginCredentials(server, { exec: user.exec ?? undefined, authProvider: user['auth-provider'] ?? undefined });
}

function pem(base64: string | null | undefined, path: string | null | undefined): string | undefined {
  if (base64) return Buffer.from(base64, 'base64').toString();
  return path ? readFileSync(path, 'utf8') : undefined;
}
