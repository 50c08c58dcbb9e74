import type { JsonObject } from '../../json/index.js';
import type { KubeObject } from '../../kube/object.js';
import type { Role } from '../roles.js';
import type { Operation } from './json-patch.js';

interface Step {
  /** The index in the class's `spec.patches`. */
  patch: number;
  role: Role;
}

/** An inline patch selected the template, but its `enabledIf` did not give true. */
export interface PatchDisabled extends Step {
  type: 'disabled';
  variables: JsonObject;
}

/** One operation, or one merge patch, was applied to a template or could not be. */
export interface PatchApplied extends Step {
  type: 'applied';
  /** For inline patches: the indexes in `definitions` and `jsonPatches`. */
  definition?: number;
  jsonPatch?: number;
  /** For inline patches: the data that the value was made from, and a Go template's text before it was read as YAML. */
  variables?: JsonObject;
  rendered?: string;
  /** Undefined for a merge patch. */
  operation?: Operation;
  before: KubeObject;
  after: KubeObject;
  error?: Error;
}

export type PatchEvent = PatchDisabled | PatchApplied;

/** Sees every step of patching. Events hold variable values, so they are not for logs. */
export interface PatchObserver {
  see(event: PatchEvent): void;
  /** Skips an inline operation that fails, instead of failing the topology, so that all faults are seen in one run. */
  keepGoing?: boolean;
}
