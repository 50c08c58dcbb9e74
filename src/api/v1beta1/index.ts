import { clone, type Json } from '../../json/index.js';
import type { KubeObject } from '../../kube/object.js';
import { clusterApiVersion, kinds } from '../names.js';
import { withoutEmpty } from '../omit-empty.js';
import { convertMachineSettings, narrowReference, workersOf } from './machines.js';
import { type Notes, Rewriter } from './rewriter.js';

export const V1BETA1 = 'cluster.x-k8s.io/v1beta1';

const unlessZero = (value: Json | undefined): Json | undefined => (value === false || value === 0 ? undefined : value);

function convertTemplateHolder(holder: Rewriter): void {
  holder.refuseNewer('templateRef');
  narrowReference(holder.at('ref'));
  holder.move({ ref: 'templateRef' });
}

function convertClass(spec: Rewriter): void {
  for (const holder of ['infrastructure', 'controlPlane', 'controlPlane.machineInfrastructure']) {
    convertTemplateHolder(spec.at(holder));
  }
  spec.move({ infrastructureNamingStrategy: 'infrastructure.naming' });
  convertMachineSettings(spec.at('controlPlane'));
  for (const worker of workersOf(spec)) {
    worker.refuseNewer('metadata', 'bootstrap', 'infrastructure', 'rollout');
    worker.move({ 'template.metadata': 'metadata' });
    for (const part of ['bootstrap', 'infrastructure']) {
      worker.move({ [`template.${part}`]: part });
      convertTemplateHolder(worker.at(part));
    }
    convertMachineSettings(worker);
  }
  for (const variable of spec.items('variables')) {
    variable.move({ metadata: 'deprecatedV1Beta1Metadata' });
    variable.change('required', (required) => required ?? false);
  }
  for (const patch of spec.items('patches')) {
    const external = patch.at('external');
    external.refuseNewer('generatePatchesExtension', 'validateTopologyExtension');
    external.move({ generateExtension: 'generatePatchesExtension', validateExtension: 'validateTopologyExtension' });
    for (const definition of patch.items('definitions')) {
      const match = definition.at('selector.matchResources');
      for (const field of ['controlPlane', 'infrastructureCluster']) match.change(field, unlessZero);
    }
  }
}

function convertCluster(spec: Rewriter): void {
  spec.change('paused', unlessZero);
  spec.at('controlPlaneEndpoint').change('port', unlessZero);
  spec.at('clusterNetwork').change('apiServerPort', unlessZero);
  for (const reference of [spec.at('infrastructureRef'), spec.at('controlPlaneRef')]) {
    narrowReference(reference);
    reference.move({ apiVersion: 'apiGroup' });
    reference.change('apiGroup', (version) => (typeof version === 'string' ? version.split('/')[0] : version));
  }
  const topology = spec.at('topology');
  topology.refuseNewer('classRef');
  topology.move({ class: 'classRef.name', classNamespace: 'classRef.namespace' });
  topology.drop('rolloutAfter');
  const parts = [topology.at('controlPlane'), ...workersOf(topology)];
  for (const part of parts) convertMachineSettings(part);
  const variables = [...topology.items('variables'), ...parts.flatMap((part) => part.items('variables.overrides'))];
  for (const variable of variables) variable.drop('definitionFrom');
}

/**
 * A v1beta1 Cluster or ClusterClass as Cluster API's conversion webhook would give it, without its status. Unknown
 * fields are passed on, for the schema to report.
 */
export function convertToV1Beta2({ status: _status, ...given }: KubeObject): Notes & { object: KubeObject } {
  const notes: Notes = { problems: [], moves: new Map() };
  const spec = clone(given.spec) as Json | undefined;
  const convert = given.kind === kinds.clusterClass.kind ? convertClass : convertCluster;
  convert(new Rewriter(spec, notes, 'spec'));
  return { ...notes, object: { ...given, apiVersion: clusterApiVersion, spec: withoutEmpty(spec) } };
}
