import type { ContractVersionedObjectReference, MachineDeployment, MachineSet } from '../../api/index.js';
import { kinds, labels } from '../../api/names.js';
import { type Client, groupOf, type ReconcileContext } from '../../core/index.js';
import type { ProviderKinds } from '../provider-kinds.js';

export type TemplateUser = MachineDeployment | MachineSet;

const idOf = ({ apiGroup, kind, name }: ContractVersionedObjectReference): string => `${apiGroup}/${kind}/${name}`;

const isDeployment = ({ kind }: TemplateUser): boolean => kind === kinds.machineDeployment.kind;

function templatesOf({ spec }: TemplateUser): ContractVersionedObjectReference[] {
  const machine = spec.template?.spec;
  return [machine?.bootstrap?.configRef, machine?.infrastructureRef].filter((ref) => ref !== undefined);
}

function deploymentNameOf(user: TemplateUser): string | undefined {
  if (isDeployment(user)) return user.metadata.name;
  const { apiVersion, kind } = kinds.machineDeployment;
  const owner = user.metadata.ownerReferences?.find(
    (each) => each.kind === kind && groupOf(each.apiVersion) === groupOf(apiVersion),
  );
  return owner?.name ?? user.metadata.labels?.[labels.machineDeploymentName];
}

/**
 * Deletes what a departing MachineDeployment or MachineSet leaves behind. A topology's templates serve one
 * deployment, so only it and its sets can still need them. Deletion cannot be undone, so every read here is live.
 */
export async function releaseTemplates(
  departing: TemplateUser,
  providerKinds: ProviderKinds,
  { client, log }: ReconcileContext,
): Promise<void> {
  const { namespace } = departing.metadata;
  const name = deploymentNameOf(departing);
  if (name === undefined) return log.warn('keeping the templates of a MachineSet that names no MachineDeployment');

  const inUse = new Set((await remainingUsers(client, namespace, name)).flatMap(templatesOf).map(idOf));
  for (const ref of templatesOf(departing).filter((each) => !inUse.has(idOf(each)))) {
    const apiVersion = await providerKinds.apiVersionOf(ref.apiGroup, ref.kind);
    const existed = await client.delete({ apiVersion, kind: ref.kind }, { namespace, name: ref.name });
    if (existed) log.info({ kind: ref.kind, name: ref.name }, 'deleted a template that is no longer in use');
  }
  if (isDeployment(departing)) await client.delete(kinds.machineHealthCheck, { namespace, name });
}

async function remainingUsers(client: Client, namespace: string | undefined, name: string): Promise<TemplateUser[]> {
  // In this order: a template that passes from the deployment to a new set between the two reads is still seen.
  const deployment = await client.find<MachineDeployment>(kinds.machineDeployment, { namespace, name });
  const labelSelector = { matchLabels: { [labels.machineDeploymentName]: name } };
  const sets = await client.list<MachineSet>(kinds.machineSet, { namespace, labelSelector });
  return [...(deployment ? [deployment] : []), ...sets].filter(({ metadata }) => !metadata.deletionTimestamp);
}
