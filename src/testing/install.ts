import { randomUUID } from 'node:crypto';
import { base64 } from './credentials.js';
import type { RawRequest } from './raw-request.js';
import { waitFor } from './wait-for.js';

interface Server {
  readonly request: RawRequest;
}

/** The fields of a CustomResourceDefinition that installing it reads. */
export interface CustomResourceDefinitionLike {
  metadata: { name: string };
  spec: { group: string; names: { plural: string }; versions: readonly { name: string; served: boolean }[] };
}

/** Creates or updates the CRDs, and waits until every served version is in discovery and can be listed. */
export async function installCrds(server: Server, crds: readonly CustomResourceDefinitionLike[]): Promise<void> {
  await Promise.all(crds.map((crd) => installCrd(server, crd)));
}

async function installCrd({ request }: Server, crd: CustomResourceDefinitionLike): Promise<void> {
  const { name } = crd.metadata;
  await request('PATCH', `/apis/apiextensions.k8s.io/v1/customresourcedefinitions/${encodeURIComponent(name)}`, crd);
  const { group, names, versions } = crd.spec;
  for (const version of versions.filter(({ served }) => served)) {
    const path = `/apis/${group}/${version.name}`;
    const isServed = async () => {
      const { resources } = await request<{ resources: { name: string }[] }>('GET', path);
      return (
        resources.some((resource) => resource.name === names.plural) &&
        request('GET', `${path}/${names.plural}?limit=1`)
      );
    };
    await waitFor(isServed, { description: `CRD ${name} to be served as ${version.name}` });
  }
}

export interface WebhookRegistration {
  type: 'mutating' | 'validating';
  /** Where the server answers, such as `/validate-example-com-v1-widget`. */
  path: string;
  /** Such as `example.com/v1`. */
  apiVersion: string;
  /** The plural, such as `widgets`. */
  resource: string;
  /** Default: CREATE and UPDATE. */
  operations?: readonly ('CREATE' | 'UPDATE' | 'DELETE')[];
  /** Default: `Fail`. */
  failurePolicy?: 'Fail' | 'Ignore';
}

export interface WebhookOptions {
  /** The webhook server, such as `https://127.0.0.1:9443`. It need not be running yet. */
  url: string;
  /** The PEM certificate with which the API server verifies it. */
  ca: string;
  webhooks: readonly WebhookRegistration[];
  /** Names the two configurations. Installing under the same name replaces them. Default: `topologist`. */
  name?: string;
}

/** Registers admission webhooks, and waits until the API server has loaded them. */
export async function installWebhooks(server: Server, options: WebhookOptions): Promise<void> {
  await Promise.all([
    installWebhooksOfType(server, 'mutating', options),
    installWebhooksOfType(server, 'validating', options),
  ]);
}

async function installWebhooksOfType(
  { request }: Server,
  type: WebhookRegistration['type'],
  options: WebhookOptions,
): Promise<void> {
  const { url, ca, name = 'topologist' } = options;
  const common = { admissionReviewVersions: ['v1'], sideEffects: 'None', timeoutSeconds: 30 };
  const webhooks = options.webhooks
    .filter((webhook) => webhook.type === type)
    .map(({ path, failurePolicy = 'Fail', ...target }, index) => ({
      ...common,
      name: `${target.resource.replace(/[^a-z0-9]/g, '')}-${index}.${type}.${name}.test`,
      clientConfig: { url: `${url}${path}`, caBundle: base64(ca) },
      rules: [ruleFor(target)],
      failurePolicy,
    }));

  // Nothing reports when a configuration takes effect. So it gets one more webhook, which matches only a dry run of
  // ours and fails before it connects anywhere: once that dry run is refused, the others are loaded too.
  const marker = `loaded-${randomUUID()}.topologist.test`;
  const canary = {
    ...common,
    name: marker,
    clientConfig: { url, caBundle: base64('not a certificate') },
    rules: [ruleFor({ apiVersion: 'v1', resource: 'configmaps' })],
    objectSelector: { matchLabels: { [marker]: '' } },
  };
  await request(
    'PATCH',
    `/apis/admissionregistration.k8s.io/v1/${type}webhookconfigurations/${encodeURIComponent(name)}`,
    {
      apiVersion: 'admissionregistration.k8s.io/v1',
      kind: type === 'mutating' ? 'MutatingWebhookConfiguration' : 'ValidatingWebhookConfiguration',
      metadata: { name },
      webhooks: [canary, ...webhooks],
    },
  );
  const probe = { metadata: { name: marker, labels: { [marker]: '' } } };
  const isLoaded = () =>
    request('POST', '/api/v1/namespaces/default/configmaps?dryRun=All', probe).then(
      () => false,
      (error: Error) => error.message.includes(`webhook "${marker}"`),
    );
  await waitFor(isLoaded, { description: `the API server to load the ${type} webhooks of ${name}` });
}

function ruleFor(target: Pick<WebhookRegistration, 'apiVersion' | 'resource' | 'operations'>) {
  const { apiVersion, resource, operations = ['CREATE', 'UPDATE'] } = target;
  const [version, group = ''] = apiVersion.split('/').reverse();
  return { apiGroups: [group], apiVersions: [version], resources: [resource], operations };
}
