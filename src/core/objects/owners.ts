import { groupOf, type KubeObject, keyOf, type NewObject, type OwnerReference } from '../../kube/index.js';

export function controllerOf(object: NewObject): OwnerReference | undefined {
  return object.metadata.ownerReferences?.find(({ controller }) => controller);
}

export function isOwnedBy(object: NewObject, owner: KubeObject): boolean {
  return object.metadata.ownerReferences?.some(({ uid }) => uid === owner.metadata.uid) ?? false;
}

/** A copy of `object` that is deleted with `owner`. By default the owner controls it, which is what `owns` follows. */
export function withOwner<T extends NewObject>(object: T, owner: KubeObject, { controller = true } = {}): T {
  const { apiVersion, kind } = owner;
  const { name, namespace, uid } = owner.metadata;
  const refuse = (why: string) =>
    new Error(`${kind} ${keyOf(owner)} cannot own ${object.kind} ${object.metadata.name}: ${why}`);
  if (!uid) throw refuse('it has no uid yet');
  if (namespace && namespace !== object.metadata.namespace) throw refuse('they are not in the same namespace');
  const isOwner = (other: OwnerReference) =>
    other.kind === kind && other.name === name && groupOf(other.apiVersion) === groupOf(apiVersion);
  const others = object.metadata.ownerReferences?.filter((other) => !isOwner(other)) ?? [];
  const rival = controller ? others.find((other) => other.controller) : undefined;
  if (rival) throw refuse(`${rival.kind} ${rival.name} controls it`);
  const reference = { apiVersion, kind, name, uid, ...(controller && { controller, blockOwnerDeletion: true }) };
  return { ...object, metadata: { ...object.metadata, ownerReferences: [...others, reference] } };
}
