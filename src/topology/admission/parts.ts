import type { ClusterClass, ClusterClassTemplateReference } from '../../api/index.js';
import { WORKER_KINDS, type WorkerClass, type WorkerKind, workerClasses } from '../worker-kinds.js';

export const findWorkerClass = (clusterClass: ClusterClass, kind: WorkerKind, name: string): WorkerClass | undefined =>
  workerClasses(clusterClass, kind).find((each) => each.class === name);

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
      workerClasses(clusterClass, kind).flatMap((worker) => [
        ...use('workerBootstrap', `${workerClassPath(kind, worker.class)}.bootstrap`, worker.bootstrap),
        ...use('workerInfrastructure', `${workerClassPath(kind, worker.class)}.infrastructure`, worker.infrastructure),
      ]),
    ),
  ];
}
