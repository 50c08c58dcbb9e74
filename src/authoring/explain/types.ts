import type { Json } from '../../json/index.js';
import type { Place } from '../input/inputs.js';

// An explanation as plain data. It is also the JSON output, so fields may be added but never changed.

export interface VariableUse extends Partial<Place> {
  name: string;
  /** `default` is the class's, `override` that of a worker group or the control plane. */
  from: 'cluster' | 'override' | 'default' | 'builtin' | 'unset';
}

export interface Origin extends Partial<Place> {
  /** `topology` is the Cluster's `spec.topology`; `crd` is a default of the object's or the template's CRD. */
  source: 'template' | 'patch' | 'topology' | 'class' | 'controller' | 'crd';
  /** Of the template or the patch. */
  name?: string;
  variables?: VariableUse[];
}

export interface FieldExplanation {
  path: string;
  value: Json;
  origin: Origin;
  /** The values that it had before, the latest first. */
  overwrote: { value: Json; origin: Origin }[];
}

/** A patch, or one of its operations, that left nothing in the object. */
export interface IdlePatch extends Partial<Place> {
  name: string;
  outcome: 'skipped' | 'unchanged' | 'overwritten' | 'ignored';
  /** Such as `add /spec/template/spec/size`. */
  operation?: string;
  reason: string;
}

export interface ObjectExplanation {
  role: string;
  kind: string;
  name: string;
  fields: FieldExplanation[];
  patches: IdlePatch[];
}
