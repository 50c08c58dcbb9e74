import type { KubeObject } from '../../kube/object.js';
import type { Role } from '../roles.js';

/** Creates `object` by server-side apply. */
export interface Create {
  type: 'create';
  role: Role;
  object: KubeObject;
  /** The template that it takes over from. */
  replaces?: KubeObject;
  /** What `replaces` would be with the new content, by a dry run: the thing to compare it with. */
  expected?: KubeObject;
}

/** Applies `object` to `live`. It carries the UID, so it cannot bring a deleted object back. */
export interface Update {
  type: 'update';
  role: Role;
  object: KubeObject;
  live: KubeObject;
  /** The result, if a dry run was made. */
  expected?: KubeObject;
  /** Only Topologist's own annotations or field ownership change. */
  quiet?: boolean;
}

export interface Delete {
  type: 'delete';
  role: Role;
  live: KubeObject;
}

/** Gives `live` usable `managedFields` again; see `repairedOwnership`. */
export interface Repair {
  type: 'repair';
  role: Role;
  live: KubeObject;
}

export type Action = Create | Update | Delete | Repair;

/** What happens to the infrastructure cluster, the control plane or one worker group. */
export interface GroupChange {
  role: Role;
  /** To be carried out in order, stopping at the first failure. */
  actions: Action[];
  replacesMachines: boolean;
  /** Why the rest of the group's changes could not be worked out. */
  error?: Error;
}
