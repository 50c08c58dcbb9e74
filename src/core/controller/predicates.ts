import { equal } from '../../json/index.js';
import { type KubeObject, labelMatcher, type Selector } from '../../kube/index.js';
import type { InformerEvent } from '../cache/informer.js';

/** Decides whether an event is worth a reconcile. */
export type Predicate<T = KubeObject> = (event: InformerEvent<T>) => boolean;

/** Passes every event except an update that leaves the picked value as it was. */
export function changed<T = KubeObject>(pick: (object: T) => unknown): Predicate<T> {
  return (event) => event.type !== 'update' || !equal(pick(event.old), pick(event.object));
}

/** Ignores updates of status and metadata. A deletion that waits for finalizers raises the generation too. */
export function generationChanged(event: InformerEvent<KubeObject>): boolean {
  return event.type !== 'update' || event.old.metadata.generation !== event.object.metadata.generation;
}

/** Passes events of objects that match the selector, or did until this update. */
export function hasLabels(selector: Selector): Predicate {
  const matches = labelMatcher(selector);
  return ({ object, old }) => matches(object.metadata.labels) || (old !== undefined && matches(old.metadata.labels));
}

export function anyOf<T>(...predicates: Predicate<T>[]): Predicate<T> {
  return (event) => predicates.some((predicate) => predicate(event));
}

export function allOf<T>(...predicates: Predicate<T>[]): Predicate<T> {
  return (event) => predicates.every((predicate) => predicate(event));
}
