import { expect, test } from 'vitest';
import { convertToV1Beta2 } from '../../src/api/v1beta1/index.js';
import { render } from '../../src/authoring/render/index.js';
import { parseObjects } from '../../src/topology/index.js';
import { buildTemplates } from '../support/builders.js';
import { fileWith, lineOf, toYaml } from './support.js';

const OLD_CLASS = `
apiVersion: cluster.x-k8s.io/v1beta1
kind: ClusterClass
metadata: { name: standard }
spec:
  infrastructure:
    ref: { apiVersion: infrastructure.cluster.x-k8s.io/v1beta2, kind: TestClusterTemplate, name: standard, namespace: x }
  infrastructureNamingStrategy: { template: '{{ .cluster.name }}' }
  controlPlane:
    metadata: {}
    ref: { apiVersion: controlplane.cluster.x-k8s.io/v1beta2, kind: TestControlPlaneTemplate, name: standard }
    nodeDrainTimeout: 1m30.9s
  workers:
    machineDeployments:
    - class: worker
      template:
        metadata: { labels: { blank: '' } }
        bootstrap:
          ref: { apiVersion: bootstrap.cluster.x-k8s.io/v1beta2, kind: TestConfigTemplate, name: standard-worker }
        infrastructure:
          ref:
            apiVersion: infrastructure.cluster.x-k8s.io/v1beta2
            kind: TestMachineTemplate
            name: standard-worker
      machineHealthCheck:
        maxUnhealthy: 40%
        nodeStartupTimeout: 0s
        unhealthyConditions:
        - type: Ready
          status: Unknown
          timeout: 5m
      strategy:
        type: RollingUpdate
        rollingUpdate: { deletePolicy: Oldest }
        remediation: { maxInFlight: 2 }
  variables:
  - name: zones
    metadata: { labels: { a: b } }
    schema: { openAPIV3Schema: { type: array, description: '', default: [], items: { type: string } } }
`;

const OLD_CLUSTER = `
apiVersion: cluster.x-k8s.io/v1beta1
kind: Cluster
metadata: { name: alpha }
spec:
  paused: false
  controlPlaneEndpoint: { host: '', port: 0 }
  controlPlaneRef: { apiVersion: example.com/v1, kind: Plane, name: p, namespace: x }
  topology:
    class: standard
    classNamespace: default
    version: v1.33.1
    controlPlane: { metadata: {}, machineHealthCheck: { enable: false } }
    variables: [{ name: zones, definitionFrom: '', value: [] }]
    workers:
      machineDeployments: [{ class: worker, name: md, replicas: 0, nodeDeletionTimeout: 1h }]
status: { phase: Provisioned }
`;

const convert = (text) => convertToV1Beta2(parseObjects(text)[0]).object;

test('a class is rearranged, its durations become seconds and its empty settings go', () => {
  const { spec } = convert(OLD_CLASS);
  const templateRef = (kind, name) => ({ templateRef: { apiVersion: expect.any(String), kind, name } });
  expect(spec).toEqual({
    infrastructure: { ...templateRef('TestClusterTemplate', 'standard'), naming: { template: '{{ .cluster.name }}' } },
    controlPlane: { ...templateRef('TestControlPlaneTemplate', 'standard'), deletion: { nodeDrainTimeoutSeconds: 90 } },
    workers: {
      machineDeployments: [
        {
          class: 'worker',
          metadata: { labels: { blank: '' } },
          bootstrap: templateRef('TestConfigTemplate', 'standard-worker'),
          infrastructure: templateRef('TestMachineTemplate', 'standard-worker'),
          healthCheck: {
            checks: {
              nodeStartupTimeoutSeconds: 0,
              unhealthyNodeConditions: [{ type: 'Ready', status: 'Unknown', timeoutSeconds: 300 }],
            },
            remediation: { maxInFlight: 2, triggerIf: { unhealthyLessThanOrEqualTo: '40%' } },
          },
          deletion: { order: 'Oldest' },
          rollout: { strategy: { type: 'RollingUpdate' } },
        },
      ],
    },
    variables: [
      {
        name: 'zones',
        required: false,
        deprecatedV1Beta1Metadata: { labels: { a: 'b' } },
        schema: { openAPIV3Schema: { type: 'array', default: [], items: { type: 'string' } } },
      },
    ],
  });
});

test("a Cluster keeps its users' empty values and loses Go's", () => {
  expect(convert(OLD_CLUSTER)).toEqual({
    apiVersion: 'cluster.x-k8s.io/v1beta2',
    kind: 'Cluster',
    metadata: { name: 'alpha' },
    spec: {
      controlPlaneRef: { apiGroup: 'example.com', kind: 'Plane', name: 'p' },
      topology: {
        classRef: { name: 'standard', namespace: 'default' },
        version: 'v1.33.1',
        controlPlane: { healthCheck: { enabled: false } },
        variables: [{ name: 'zones', value: [] }],
        workers: {
          machineDeployments: [
            { class: 'worker', name: 'md', replicas: 0, deletion: { nodeDeletionTimeoutSeconds: 3600 } },
          ],
        },
      },
    },
  });
});

test('the handlers of an external patch are renamed', () => {
  const { spec } = convert(
    `${OLD_CLASS}  patches: [{ name: p, external: { generateExtension: g.e, validateExtension: v.e } }]`,
  );
  expect(spec.patches[0].external).toEqual({ generatePatchesExtension: 'g.e', validateTopologyExtension: 'v.e' });
});

test.for([
  ['timeout: 5m', 'timeout: five', 'must be a duration'],
  ['            name: standard-worker', '            name: standard-wroker', 'did you mean "standard-worker"'],
  ['nodeDrainTimeout: 1m30.9s', 'deletion: { nodeDrainTimeoutSeconds: 1 }', 'is a field of v1beta2'],
  ['    class: standard', '    class: absent', 'is not among the given objects'],
])('a fault in place of "%s" is reported at its line in the v1beta1 file', async ([right, wrong, cause]) => {
  const text = [OLD_CLASS, OLD_CLUSTER, toYaml(...Object.values(buildTemplates()))].join('---\n').replace(right, wrong);
  await expect(render({ filename: [fileWith(text)], output: 'json' })).rejects.toThrow(
    new RegExp(`in\\.yaml:${lineOf(text, wrong)}: .*${cause}`),
  );
});
