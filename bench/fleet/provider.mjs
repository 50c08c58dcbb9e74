// A made-up provider. Its schemas are structural, with defaults and keyed lists, so that writes cost what real ones do.
import { z } from 'zod';
import { labels } from '../../dist/api/names.js';
import { buildCrd } from '../../dist/kube/index.js';

const kindIn = (group, kind) => ({ apiVersion: `${group}.cluster.x-k8s.io/v1beta2`, kind });

export const provider = {
  cluster: kindIn('infrastructure', 'BenchCluster'),
  clusterTemplate: kindIn('infrastructure', 'BenchClusterTemplate'),
  machineTemplate: kindIn('infrastructure', 'BenchMachineTemplate'),
  controlPlane: kindIn('controlplane', 'BenchControlPlane'),
  controlPlaneTemplate: kindIn('controlplane', 'BenchControlPlaneTemplate'),
  bootstrapTemplate: kindIn('bootstrap', 'BenchConfigTemplate'),
};

const optional = (shape) => z.object(shape).partial();
const text = z.string().min(1).max(10_240);
const textMap = z.record(z.string(), z.string());
const byName = (shape) =>
  z
    .array(optional(shape).extend({ name: text }))
    .max(100)
    .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] });
const metadata = optional({ labels: textMap, annotations: textMap });
const flags = byName({ value: text });

const network = optional({
  region: text,
  controlPlaneEndpoint: optional({ host: text, port: z.int32() }),
  loadBalancer: optional({ scheme: z.enum(['internal', 'public']), idleSeconds: z.int32().default(60) }),
  subnets: byName({ cidr: text, zone: text }),
});
const machine = optional({
  image: text,
  size: text,
  disks: byName({ sizeGiB: z.int32().min(1), encrypted: z.boolean() }),
  tenancy: z.enum(['shared', 'dedicated']).default('shared'),
  tags: textMap,
});
const bootstrap = optional({
  commands: z.array(text).max(1000),
  files: byName({ content: text, mode: text }),
  kubeletFlags: flags,
  ntp: optional({ enabled: z.boolean(), servers: z.array(text) }),
});
const machineSettings = optional({
  infrastructureRef: z.object({ apiGroup: text, kind: text, name: text }),
  readinessGates: z.array(optional({ conditionType: text, polarity: text })),
  deletion: optional({
    nodeDrainTimeoutSeconds: z.int32(),
    nodeVolumeDetachTimeoutSeconds: z.int32(),
    nodeDeletionTimeoutSeconds: z.int32(),
  }),
});
const controlPlane = optional({
  version: text,
  replicas: z.int32(),
  machineTemplate: optional({ metadata, spec: machineSettings }),
  rollout: optional({ after: text }),
  apiServerFlags: flags,
  bootstrap,
});
const status = optional({ version: text, replicas: z.int32(), initialization: z.record(z.string(), z.boolean()) });

const instance = (spec) => optional({ spec, status });
const template = (spec) => optional({ spec: z.object({ template: optional({ metadata, spec }) }) });

export function providerCrds() {
  const schemas = {
    cluster: instance(network),
    clusterTemplate: template(network),
    machineTemplate: template(machine),
    controlPlane: instance(controlPlane),
    controlPlaneTemplate: template(controlPlane),
    bootstrapTemplate: template(bootstrap),
  };
  return Object.entries(schemas).map(([name, schema]) =>
    buildCrd({ ...provider[name], schema, labels: { [labels.contractV1Beta2]: 'v1beta2' } }),
  );
}
