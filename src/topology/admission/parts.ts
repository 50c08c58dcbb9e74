import type {
  ClusterClass,
  ClusterClassTemplateReference,
  MachineDeploymentClass,
  MachineDeploymentTopology,
  Topology,
} from '../../api/index.js';

/** The two kinds of worker group, with the names that the API gives their fields. */
export const WORKER_KINDS = [
  { kind: 'MachineDeployment', list: 'machineDeployments', key: 'machineDeployment' },
  { kind: 'MachinePool', list: 'machinePools', key: 'machinePool' },
] as const;

export type WorkerKind = (typeof WORKER_KINDS)[number];

// A pool has no field of interest that a deployment lacks, so one type serves for both.
export type WorkerClass = MachineDeploymentClass;
export type WorkerGroup = MachineDeploymentTopology;

export const workerClassesOf = ({ spec }: ClusterClass, { list }: WorkerKind): WorkerClass[] =>
  spec.workers?.[list] ?? [];

export const workerGroupsOf = (topology: Topology | undefined, { list }: WorkerKind): WorkerGroup[] =>
  topology?.workers?.[list] ?? [];

export const findWorkerClass = (clusterClass: ClusterClass, kind: WorkerKind, name: string): WorkerClass | undefined =>
  workerClassesOf(clusterClass, kind).find((each) => each.class === name);

export const workerClassPath = ({ list }: WorkerKind, name: string): string => `spec.workers.${list}[${name}]`;

export const workerGroupPath = ({ list }: WorkerKind, name: string): string => `spec.topology.workers.${list}[${name}]`;

export interface TemplateUse {
  path: string;
  ref: ClusterClassTemplateReference;
  /** A worker's bootstrap template is the one part whose kind may change. */
  role: 'infrastructure' | 'controlPlane' | 'controlPlaneMachine' | 'workerBootstrap' | 'workerInfrastructure';
}

/** Every template reference of a class. One template may be used several times. */
export function templateUsesOf(clusterClass: ClusterClass): TemplateUse[] {
  const { infrastructure, controlPlane } = clusterClass.spec;
  const use = (role: TemplateUse['role'], path: string, holder?: { templateRef: ClusterClassTemplateReference }) =>
    holder ? [{ role, path: `${path}.templateRef`, ref: holder.templateRef }] : [];
  return [
    ...use('infrastructure', 'spec.infrastructure', infrastructure),
    ...use('controlPlane', 'spec.controlPlane', controlPlane),
    ...use('controlPlaneMachine', 'spec.controlPlane.machineInfrastructure', controlPlane.machineInfrastructure),
    ...WORKER_KINDS.flatMap((kind) =>
      workerClassesOf(clusterClass, kind).flatMap((worker) => [
        ...use('workerBootstrap', `${workerClassPath(kind, worker.class)}.bootstrap`, worker.bootstrap),
        ...use('workerInfrastructure', `${workerClassPath(kind, worker.class)}.infrastructure`, worker.infrastructure),
      ]),
    ),
  ];
}
