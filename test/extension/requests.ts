import jsonPatch from 'fast-json-patch';

export const variables = (values) => Object.entries(values).map(([name, value]) => ({ name, value }));

function item(uid, holderKind, fieldPath, group, kind, spec, own?) {
  return {
    uid,
    holderReference: {
      apiVersion: 'cluster.x-k8s.io/v1beta2',
      kind: holderKind,
      namespace: 'team',
      name: uid,
      fieldPath,
    },
    object: {
      apiVersion: `${group}.cluster.x-k8s.io/v1beta2`,
      kind,
      metadata: { name: uid },
      spec: { template: { spec } },
    },
    variables: own && variables(own),
  };
}

/** A GeneratePatches request. The uids are `cluster`, `control-plane`, `control-plane-machine` and `<worker>-bootstrap|machine`. */
export function patchRequest({
  name = 'demo',
  version = 'v1.34.1',
  values = {},
  workers = [{}] as object[],
  ...rest
} = {}) {
  const { settings, controlPlaneReplicas = 3, network } = rest as Record<string, never>;
  const controlPlane = { builtin: { controlPlane: { replicas: controlPlaneReplicas } } };
  const machine = (uid, holder, path, own) =>
    item(uid, holder, path, 'infrastructure', 'DockerMachineTemplate', {}, own);
  const workerItems = workers.flatMap(({ name = 'blue', kind = 'MachineDeployment', overrides, ...builtin }: never) => {
    const key = kind === 'MachinePool' ? 'machinePool' : 'machineDeployment';
    const own = { ...overrides, builtin: { [key]: { class: 'general', topologyName: name, ...builtin } } };
    const path = 'spec.template.spec.bootstrap.configRef';
    const spec = { preKubeadmCommands: ['echo class'] };
    return [
      item(`${name}-bootstrap`, kind, path, 'bootstrap', 'KubeadmConfigTemplate', spec, own),
      machine(`${name}-machine`, kind, 'spec.template.spec.infrastructureRef', own),
    ];
  });
  return {
    settings,
    variables: variables({
      ...values,
      builtin: { cluster: { name, namespace: 'team', topology: { version }, network } },
    }),
    items: [
      item('cluster', 'Cluster', 'spec.infrastructureRef', 'infrastructure', 'DockerClusterTemplate', {}),
      item(
        'control-plane',
        'Cluster',
        'spec.controlPlaneRef',
        'controlplane',
        'KubeadmControlPlaneTemplate',
        {},
        controlPlane,
      ),
      machine(
        'control-plane-machine',
        'KubeadmControlPlane',
        'spec.machineTemplate.spec.infrastructureRef',
        controlPlane,
      ),
      ...workerItems,
    ],
  };
}

export const decode = ({ patch }) => JSON.parse(Buffer.from(patch, 'base64').toString());

/** The request with the reply's patches applied. */
export function patched(request, reply) {
  const result = structuredClone(request);
  for (const each of reply.items ?? []) {
    jsonPatch.applyPatch(result.items.find(({ uid }) => uid === each.uid).object, decode(each), true);
  }
  return result;
}

/** Each template's `spec.template.spec` by uid, after the handler's patches. */
export async function specsAfter(extension, handler, request) {
  const reply = await extension.call('GeneratePatches', handler, request);
  if (reply.status !== 'Success') throw new Error(reply.message);
  return Object.fromEntries(patched(request, reply).items.map(({ uid, object }) => [uid, object.spec.template.spec]));
}

export const clusterNamed = (name, metadata = {}, topology = {}) => ({
  apiVersion: 'cluster.x-k8s.io/v1beta2',
  kind: 'Cluster',
  metadata: { name, namespace: 'team', ...metadata },
  spec: { topology: { classRef: { name: 'class' }, version: 'v1.34.1', ...topology } },
});
