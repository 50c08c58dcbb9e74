import type { Cluster, ClusterClass, ClusterClassTemplateReference } from '../../api/index.js';
import type { KubeObject } from '../../kube/object.js';
import type { Contract } from '../contract.js';
import { TopologyError } from '../error.js';
import { describe, namespaceOf } from '../objects.js';
import { CONTROL_PLANE, CONTROL_PLANE_MACHINES, INFRASTRUCTURE, type Role, workerRole } from '../roles.js';
import {
  WORKER_KINDS,
  WORKER_PARTS,
  type WorkerClass,
  type WorkerKind,
  type WorkerTopology,
  workerClasses,
  workerTopologies,
} from '../worker-kinds.js';
import type { ObjectSource } from './source.js';

export interface WorkerBlueprint {
  role: Role;
  workerKind: WorkerKind;
  topology: WorkerTopology;
  workerClass: WorkerClass;
}

/** What a ClusterClass prescribes for one Cluster. */
export interface Blueprint {
  clusterClass: ClusterClass;
  /** The class's template for each role that has one. */
  templates: Map<Role, KubeObject>;
  /** The kinds that the class can produce, also for worker classes that the Cluster does not use. */
  products: Map<string, { apiVersion: string; kind: string }>;
  contract: Contract;
  workers: WorkerBlueprint[];
}

export const objectKindOf = (templateKind: string): string => templateKind.replace(/Template$/, '');

export async function readBlueprint(
  cluster: Cluster,
  clusterClass: ClusterClass,
  source: ObjectSource,
): Promise<Blueprint> {
  const templates = new Map<Role, KubeObject>();
  const products: Blueprint['products'] = new Map();
  const namespace = namespaceOf(clusterClass);
  const read = async (field: string, ref: ClusterClassTemplateReference, form: 'template' | 'object') => {
    const { apiVersion, name } = ref;
    const template = await source.get({ apiVersion, kind: ref.kind, namespace, name });
    if (!template) {
      throw new TopologyError(
        `${describe(clusterClass)}: ${field}.templateRef names ${ref.kind} ${namespace}/${name}, which does not exist`,
      );
    }
    const kind = form === 'template' ? ref.kind : objectKindOf(ref.kind);
    products.set(`${apiVersion}/${kind}`, { apiVersion, kind });
    return template;
  };

  const { infrastructure, controlPlane } = clusterClass.spec;
  templates.set(INFRASTRUCTURE, await read('spec.infrastructure', infrastructure.templateRef, 'object'));
  templates.set(CONTROL_PLANE, await read('spec.controlPlane', controlPlane.templateRef, 'object'));
  const machines = controlPlane.machineInfrastructure?.templateRef;
  if (machines) {
    templates.set(CONTROL_PLANE_MACHINES, await read('spec.controlPlane.machineInfrastructure', machines, 'template'));
  }

  const workers: WorkerBlueprint[] = [];
  for (const workerKind of WORKER_KINDS) {
    const classes = workerClasses(clusterClass, workerKind);
    const topologies = workerTopologies(cluster, workerKind);
    for (const workerClass of classes) {
      for (const part of WORKER_PARTS) {
        const field = `spec.workers.${workerKind.list}[${workerClass.class}].${part}`;
        const template = await read(field, workerClass[part].templateRef, workerKind.partForm);
        for (const { name, class: className } of topologies) {
          if (className === workerClass.class) templates.set(`${workerRole(workerKind, name)}/${part}`, template);
        }
      }
    }
    for (const topology of topologies) {
      const workerClass = classes.find((candidate) => candidate.class === topology.class);
      if (!workerClass) {
        throw new TopologyError(
          `spec.topology.workers.${workerKind.list}[${topology.name}].class: ${describe(clusterClass)} has no class ${topology.class}`,
        );
      }
      workers.push({ role: workerRole(workerKind, topology.name), workerKind, topology, workerClass });
    }
  }

  const { apiVersion, kind } = controlPlane.templateRef;
  const contract = await source.contractOf({ apiVersion, kind: objectKindOf(kind) });
  return { clusterClass, templates, products, contract, workers };
}
