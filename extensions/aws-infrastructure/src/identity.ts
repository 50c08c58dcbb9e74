import { createHash } from 'node:crypto';
import { type KubeObject, keyOf } from 'topologist/core';

export type Tags = Record<string, string>;

export const OWNER_TAG = 'topologist/owner';

/** How the provider knows its own resources again. Nothing in it depends on a uid, so it survives a restore. */
export interface Identity {
  /** The value of the owner tag, and the name of the load balancer, the target group and the security group. */
  id: string;
  /** The name of the Cluster, which is what the workload cluster tags its resources with. */
  clusterName: string | undefined;
}

export function ownerClusterName({ metadata }: KubeObject): string | undefined {
  return metadata.ownerReferences?.find(
    ({ kind, apiVersion }) => kind === 'Cluster' && apiVersion.startsWith('cluster.x-k8s.io/'),
  )?.name;
}

export function identityOf(object: KubeObject): Identity {
  // AWS allows a load balancer's name 32 characters.
  const id = `topologist-${createHash('sha256').update(keyOf(object)).digest('hex').slice(0, 20)}`;
  return { id, clusterName: ownerClusterName(object) ?? object.metadata.labels?.['cluster.x-k8s.io/cluster-name'] };
}

export const clusterTag = (clusterName: string | undefined): string => `kubernetes.io/cluster/${clusterName}`;

export function ownTags({ id, clusterName }: Identity, more: Tags = {}): { Key: string; Value: string }[] {
  return Object.entries({ [OWNER_TAG]: id, Name: clusterName ?? id, ...more }).map(([Key, Value]) => ({ Key, Value }));
}

export function ownFilter({ id }: Identity): { Name: string; Values: string[] } {
  return { Name: `tag:${OWNER_TAG}`, Values: [id] };
}

export function readTags(list: readonly { Key?: string | undefined; Value?: string | undefined }[] = []): Tags {
  return Object.fromEntries(list.map(({ Key = '', Value = '' }) => [Key, Value]));
}
