import { annotations, labels } from '../api/names.js';
import { changed, type KubeObject, type Predicate } from '../core/index.js';
import type { ControllerSettings } from './options.js';

export function hasPausedAnnotation({ metadata }: KubeObject): boolean {
  return metadata.annotations?.[annotations.paused] !== undefined;
}

export function passesWatchFilter({ metadata }: KubeObject, { watchFilter }: ControllerSettings): boolean {
  return !watchFilter || metadata.labels?.[labels.watchFilter] === watchFilter;
}

const edited = changed(({ metadata }) => [metadata.uid, metadata.generation, metadata.labels, metadata.annotations]);

/** Passes what a user does to an object, which includes wiping its status, but not a controller's status writes. */
export const editedByUser: Predicate = (event) => edited(event) || event.object.status === undefined;
