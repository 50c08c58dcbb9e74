import { createHash } from 'node:crypto';
import type { KubeObject } from '../../kube/object.js';
import { type NameSource, suffixFrom } from '../names.js';

// What is random on a live cluster, made from the Cluster's name. Users keep the results in snapshot tests.

const digestOf = ({ metadata: { namespace, name } }: KubeObject, purpose: string): Buffer =>
  createHash('sha256').update(`${namespace}/${name}/${purpose}`).digest();

/** Each `round` gives other names, for the objects that replace those of the round before. */
export function stableNames(cluster: KubeObject, round = 0): NameSource {
  return (role) => suffixFrom(digestOf(cluster, `${role}/${round}`));
}

export function withStableUid<T extends KubeObject>(cluster: T): T {
  const hex = digestOf(cluster, 'uid').toString('hex');
  const uid = hex.replace(/^(.{8})(.{4}).(.{3}).(.{3})(.{12}).*/, '$1-$2-4$3-8$4-$5');
  return { ...cluster, metadata: { ...cluster.metadata, uid } };
}
