import { createHash } from 'node:crypto';
import type { z } from 'zod';
import type { ExtensionCaller } from '../../api/hooks/index.js';
import {
  type Cluster,
  type ClusterClass,
  clusterClassSchema,
  clusterSchema,
  extensionConfigSchema,
  type KubeObject,
  kinds,
  kubeObjectSchema,
} from '../../api/index.js';
import { inProcessTransport, type Responder } from '../../extension/client/in-process.js';
import { ExtensionRegistry } from '../../extension/client/index.js';
import { describeIssues, listProblems } from '../../extension/problems.js';
import type { RenderedObject, RenderInput } from '../../extension/sdk/render-types.js';
import { clone } from '../../json/index.js';
import type { Kind } from '../../kube/object.js';
import { readManifests } from '../../sandbox/manifests.js';
import type { Problem } from '../../schema/problem.js';
import { defaultCluster, validateCluster, validateClusterClass } from '../../topology/admission/index.js';
import { groupOf } from '../../topology/contract.js';
import { decide } from '../../topology/decide.js';
import { suffixFrom } from '../../topology/names.js';
import { classRefOf, describe } from '../../topology/objects.js';
import type { ObjectSource } from '../../topology/snapshot/source.js';
import { mergeVariableDefinitions, validateVariableDefinitions } from '../../topology/variables/index.js';

/** What the controller would create for each Cluster, with `extension` behind every external patch. */
export async function render(
  extension: Responder,
  { files = [], objects = [] }: RenderInput,
): Promise<RenderedObject[]> {
  const read = files.length > 0 ? readManifests(files).map(({ object }) => object) : [];
  const all = [...read, ...objects].map((each) => {
    const object = checked(kubeObjectSchema, each, 'an object');
    return { ...object, metadata: { namespace: 'default', ...object.metadata } };
  });
  const given = [...new Map(all.map((object) => [keyOf(object, object.metadata), object])).values()];
  const clusters = ofKind(given, kinds.cluster, clusterSchema);
  if (clusters.length === 0) throw new Error('there is no Cluster to render');
  const classes = ofKind(given, kinds.clusterClass, clusterClassSchema);
  const rendered: KubeObject[] = [];
  for (const cluster of clusters) {
    const { name, namespace } = classRefOf(cluster);
    const found = classes.find(({ metadata }) => metadata.name === name && metadata.namespace === namespace);
    if (!found) throw new Error(`${describe(cluster)}: its ClusterClass ${namespace}/${name} is not among the objects`);
    refuse(found, validateClusterClass(found).problems);
    const extensions = await callerFor(extension, found, given);
    const clusterClass = await withVariables(found, extensions);
    rendered.push(...(await renderCluster(cluster, clusterClass, given, extensions)));
  }
  return clone(rendered) as RenderedObject[];
}

function keyOf({ apiVersion, kind }: Kind, { namespace, name }: { namespace?: string; name: string }): string {
  return [groupOf(apiVersion), kind, namespace, name].join('/');
}

function checked<T>(schema: z.ZodType<T>, value: unknown, what: string): T {
  const parsed = schema.safeParse(value);
  if (!parsed.success) throw new Error(`${what}: ${describeIssues(parsed.error)}`);
  return parsed.data;
}

function ofKind<T>(objects: readonly KubeObject[], { apiVersion, kind }: Kind, schema: z.ZodType<T>): T[] {
  return objects
    .filter((object) => object.kind === kind && groupOf(object.apiVersion) === groupOf(apiVersion))
    .map((object) => {
      if (object.apiVersion !== apiVersion) throw new Error(`${describe(object)}: apiVersion must be ${apiVersion}`);
      return checked(schema, object, describe(object));
    });
}

function refuse(object: KubeObject, problems: readonly Problem[]): void {
  if (problems.length === 0) return;
  throw new Error(`${describe(object)}: ${listProblems(problems.map(({ path, message }) => `${path}: ${message}`))}`);
}

/** Registers the extension under each ExtensionConfig name that the class uses. */
async function callerFor(
  extension: Responder,
  { spec }: ClusterClass,
  objects: KubeObject[],
): Promise<ExtensionCaller> {
  const registry = new ExtensionRegistry({ transportFor: () => inProcessTransport(extension) });
  const configs = ofKind(objects, kinds.extensionConfig, extensionConfigSchema);
  const handlers = (spec.patches ?? []).flatMap(({ external: { settings: _, ...names } = {} }) => Object.values(names));
  for (const name of new Set(handlers.map((handler) => handler.slice(handler.indexOf('.') + 1)))) {
    const settings = configs.find(({ metadata }) => metadata.name === name)?.spec.settings;
    const config = { metadata: { name }, spec: { clientConfig: {}, settings } };
    // Ignore would hide a handler that times out from its test.
    const discovered = (await registry.discover(config)).map((handler) => ({ ...handler, failurePolicy: 'Fail' }));
    registry.set({ ...config, status: { handlers: discovered } });
  }
  return { call: registry.callerFor({}).call, handlersOf: () => [] };
}

/** The class with the status that its controller would give it. */
async function withVariables(clusterClass: ClusterClass, extensions: ExtensionCaller): Promise<ClusterClass> {
  const discovered = [];
  for (const { name: from, external: { discoverVariablesExtension: handler, settings } = {} } of clusterClass.spec
    .patches ?? []) {
    if (!handler) continue;
    const { variables } = await extensions.call('DiscoverVariables', handler, { settings });
    refuse(clusterClass, validateVariableDefinitions(variables, undefined, `the variables of ${handler}`));
    discovered.push({ from, variables });
  }
  const { variables, conflicts } = mergeVariableDefinitions(clusterClass.spec.variables, discovered);
  refuse(
    clusterClass,
    conflicts.map((name) => ({ path: `variable ${name}`, message: 'its definitions differ' })),
  );
  const ready = { type: 'VariablesReady', status: 'True', reason: '', message: '', lastTransitionTime: '' } as const;
  const metadata = { ...clusterClass.metadata, generation: 1 };
  return { ...clusterClass, metadata, status: { observedGeneration: 1, variables, conditions: [ready] } };
}

async function renderCluster(
  given: Cluster,
  clusterClass: ClusterClass,
  objects: KubeObject[],
  extensions: ExtensionCaller,
): Promise<KubeObject[]> {
  const { cluster, problems } = defaultCluster(given, { clusterClass });
  refuse(cluster, problems.length > 0 ? problems : validateCluster(cluster, { clusterClass }).problems);
  const decision = await decide(cluster, {
    source: sourceOf([...objects, clusterClass]),
    names: (role) => suffixFrom(createHash('sha256').update(role).digest()),
    dryRun: async (object) => object,
    extensions,
  });
  if (decision.desired.length === 0) {
    const cause = decision.error?.message ?? decision.outcome?.message;
    throw new Error(`${describe(cluster)}: ${cause}`, { cause: decision.error });
  }
  return decision.desired.flatMap(({ main, parts, healthCheck }) => [
    main,
    ...parts.map(({ object }) => object),
    ...(healthCheck ? [healthCheck] : []),
  ]);
}

/** A management cluster on which nothing has been created yet. */
function sourceOf(objects: readonly KubeObject[]): ObjectSource {
  const byKey = new Map(objects.map((object) => [keyOf(object, object.metadata), object]));
  return {
    get: (ref) => byKey.get(keyOf(ref, ref)),
    listOwned: () => [],
    // Without its CRD, a provider's API version is the only hint of its contract.
    contractOf: ({ apiVersion }) => (/\/v1(alpha\d+|beta1)$/.test(apiVersion) ? 'v1beta1' : 'v1beta2'),
    apiVersionOf: (group) => `${group}/v1beta2`,
    kubeletVersions: () => new Map(),
  };
}
