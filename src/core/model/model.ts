import { z } from 'zod';
import {
  buildCrd,
  type Condition,
  type CrdOptions,
  type CustomResourceDefinition,
  type KindOf,
  type KubeObject,
  type PrinterColumn,
} from '../../kube/index.js';

export interface ModelOptions<Spec, Status> extends Omit<CrdOptions, 'schema' | 'statusSubresource'> {
  spec: z.ZodType<Spec>;
  /** Your own status fields. Each is optional in the CRD, beside `observedGeneration` and `conditions`. */
  status?: z.ZodObject & z.ZodType<Status>;
  /** Names the controller and its finalizer, `GROUP/NAME`, so keep it once released. Default: the kind in lower case. */
  name?: string;
  /** Which objects are this model's, when several share a resource. It sees them unchecked. Default: all. */
  accepts?(object: KubeObject & { spec?: Record<string, unknown> }): boolean;
}

export type ModelStatus<Status> = Partial<Status> & { observedGeneration?: number; conditions?: Condition[] };

/** A kind, its CRD, and the schema that a `ModelController` reads its objects with. */
export interface Model<T extends KubeObject = KubeObject, Status = unknown> extends KindOf<T> {
  readonly name: string;
  readonly crd: CustomResourceDefinition;
  readonly definition: ModelOptions<unknown, Status>;
}

/** The type of a model's, or any kind's, objects. */
export type ObjectOf<K extends KindOf> = NonNullable<K['objectType']>;

export function defineModel<Spec, Status = Record<never, never>>(
  definition: ModelOptions<Spec, Status>,
): Model<KubeObject & { spec: Spec; status?: ModelStatus<Status> }, Status> {
  const { apiVersion, kind, name = kind.toLowerCase() } = definition;
  const crd = crdOf([definition]);
  const resource = { plural: crd.spec.names.plural, namespaced: crd.spec.scope === 'Namespaced' };
  return { apiVersion, kind, resource, name, crd, definition };
}

/** The CRD of a resource that several models share. The server keeps any spec, and each controller checks its own. */
export function sharedCrd(first: Model, ...others: Model[]): CustomResourceDefinition {
  const stranger = others.find(
    ({ crd, apiVersion }) => crd.metadata.name !== first.crd.metadata.name || apiVersion !== first.apiVersion,
  );
  if (stranger) throw new Error(`the models ${first.name} and ${stranger.name} are not of the same resource`);
  return crdOf([first.definition, ...others.map(({ definition }) => definition)]);
}

type Definition = ModelOptions<unknown, unknown>;

function crdOf(definitions: [Definition, ...Definition[]]): CustomResourceDefinition {
  const [first] = definitions;
  const condition = z.object({
    type: z.string(),
    status: z.enum(['True', 'False', 'Unknown']),
    reason: z.string(),
    message: z.string(),
    lastTransitionTime: z.iso.datetime(),
    observedGeneration: z.int().optional(),
  });
  const status = z.object({
    ...Object.assign({}, ...definitions.map((definition) => definition.status?.shape)),
    observedGeneration: z.int(),
    conditions: z.array(condition).meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['type'] }),
  });
  const spec = definitions.length === 1 ? first.spec : z.looseObject({});
  const printerColumns: PrinterColumn[] = [
    { name: 'Ready', type: 'string', jsonPath: '.status.conditions[?(@.type=="Ready")].status' },
    ...(first.printerColumns ?? []),
    { name: 'Age', type: 'date', jsonPath: '.metadata.creationTimestamp' },
  ];
  return buildCrd({ ...first, printerColumns, schema: z.object({ spec, status: status.partial().optional() }) });
}
