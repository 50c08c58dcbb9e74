import { annotations } from '../../api/names.js';
import type { KubeObject } from '../../kube/object.js';
import { refTo } from '../contract.js';
import { namespaceOf, ownedBy, type StringMap, unlessEmpty, without } from '../objects.js';
import type { WorkerBlueprint } from '../snapshot/blueprint.js';
import { WORKER_REF_PATHS, type WorkerPart } from '../worker-kinds.js';
import type { DesiredContext } from './context.js';
import { goTime } from './control-plane.js';
import { copyTemplate, instantiate, ownedLabels } from './from-template.js';
import { builtinMetadata, type Group, type Piece } from './group.js';
import { desiredHealthCheck } from './health-check.js';

const steersUpgrades = (key: string): boolean =>
  key === annotations.deferUpgrade || key === annotations.holdUpgradeSequence;

function desiredPart(context: DesiredContext, worker: WorkerBlueprint, part: WorkerPart, prefix: string): Piece {
  const { cluster } = context.snapshot;
  const { nameLabel, partForm: form } = worker.workerKind;
  const role = `${worker.role}/${part}`;
  const template = context.template(role);
  const making = {
    cluster,
    template,
    name: context.partName(role, prefix),
    labels: { [nameLabel]: worker.topology.name },
  };
  const object = form === 'template' ? copyTemplate(making) : instantiate(making);
  object.metadata.ownerReferences = ownedBy(cluster);
  return { role, object, template, form, refPath: WORKER_REF_PATHS[part] };
}

/** The part of the spec that only deployments, or only pools, have. */
function specOfKind({ workerKind, topology, workerClass }: WorkerBlueprint, matchLabels: StringMap): object {
  if (workerKind.key === 'machinePool') {
    return { failureDomains: unlessEmpty(topology.failureDomains ?? workerClass.failureDomains) };
  }
  const rollout = unlessEmpty(topology.rollout);
  const maxInFlight =
    topology.healthCheck?.remediation?.maxInFlight ?? workerClass.healthCheck?.remediation?.maxInFlight;
  return {
    selector: { matchLabels },
    rollout: rollout ? { ...rollout, after: goTime(rollout.after) } : unlessEmpty(workerClass.rollout),
    deletion: unlessEmpty({ order: topology.deletion?.order ?? workerClass.deletion?.order }),
    remediation: unlessEmpty({ maxInFlight }),
  };
}

export function desiredWorker(context: DesiredContext, worker: WorkerBlueprint, version: string): Group {
  const { cluster } = context.snapshot;
  const { role, workerKind, topology, workerClass } = worker;
  const clusterName = cluster.metadata.name;
  const prefix = `${clusterName}-${topology.name}-`;
  const name = context.mainName(role, prefix, workerClass.naming, {
    [workerKind.key]: { topologyName: topology.name },
  });
  const bootstrap = desiredPart(context, worker, 'bootstrap', prefix);
  const infrastructure = desiredPart(context, worker, 'infrastructure', prefix);
  const ownLabel = { [workerKind.nameLabel]: topology.name };
  const identity = { ...ownedLabels(cluster), ...ownLabel };
  const metadata = {
    labels: { ...workerClass.metadata?.labels, ...topology.metadata?.labels, ...identity },
    annotations: without({ ...workerClass.metadata?.annotations, ...topology.metadata?.annotations }, steersUpgrades),
  };
  const main: KubeObject = {
    ...workerKind.kind,
    metadata: { name, namespace: namespaceOf(cluster), ...metadata },
    spec: {
      clusterName,
      replicas: topology.replicas,
      ...specOfKind(worker, identity),
      template: {
        metadata,
        spec: {
          clusterName,
          version: version || undefined,
          bootstrap: { configRef: refTo(bootstrap.object) },
          infrastructureRef: refTo(infrastructure.object),
          failureDomain: topology.failureDomain ?? workerClass.failureDomain,
          minReadySeconds: topology.minReadySeconds ?? workerClass.minReadySeconds,
          readinessGates: unlessEmpty(topology.readinessGates ?? workerClass.readinessGates),
          taints: unlessEmpty(topology.taints ?? workerClass.taints),
          deletion: unlessEmpty({ ...workerClass.deletion, ...topology.deletion, order: undefined }),
        },
      },
    },
  };
  return {
    role,
    main,
    parts: [bootstrap, infrastructure],
    partPrefix: prefix,
    healthCheck: desiredHealthCheck(
      cluster,
      { name, matchLabels: ownLabel },
      topology.healthCheck,
      workerClass.healthCheck,
    ),
    worker: { workerKind, className: topology.class },
    overrides: topology.variables?.overrides ?? [],
    builtins: {
      [workerKind.key]: {
        ...(version && { version }),
        metadata: builtinMetadata(main),
        class: topology.class,
        name,
        topologyName: topology.name,
        ...(topology.replicas !== undefined && { replicas: topology.replicas }),
        bootstrap: { configRef: { name: bootstrap.object.metadata.name } },
        infrastructureRef: { name: infrastructure.object.metadata.name },
      },
    },
  };
}
