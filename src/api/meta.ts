import { z } from 'zod';
import type { Condition, ObjectMeta } from '../kube/object.js';
import {
  conditionReason,
  dnsSubdomain,
  groupVersion,
  int64,
  keyedList,
  kindName,
  object,
  opaque,
  qualifiedName,
  someOf,
  stringMap,
  text,
  timestamp,
} from './fields.js';

export const objectMetaSchema: z.ZodType<ObjectMeta> = object({
  name: text(253),
  namespace: z.string().optional(),
  labels: stringMap.optional(),
  annotations: stringMap.optional(),
  finalizers: z.array(z.string()).optional(),
  ownerReferences: z
    .array(object({ apiVersion: z.string(), kind: z.string(), name: z.string(), uid: z.string() }))
    .optional(),
});

export const kubeObjectSchema = object({
  apiVersion: z.string().min(1),
  kind: z.string().min(1),
  metadata: objectMetaSchema,
});

/** The schema of a whole object, given those of its two halves. */
export function resource<Spec extends z.ZodType, Status extends z.ZodType>(spec: Spec, status: Status) {
  return object({ ...kubeObjectSchema.shape, spec, status: status.optional() });
}

export const conditionStatusSchema = z.enum(['True', 'False', 'Unknown']);

export const conditionSchema: z.ZodType<Condition> = object({
  type: qualifiedName(316),
  status: conditionStatusSchema,
  reason: conditionReason,
  message: z.string().max(32768),
  lastTransitionTime: timestamp,
  observedGeneration: int64.min(0).optional(),
});

/** A condition as kept under `status.deprecated.v1beta1` for clients of that version. */
export interface V1Beta1Condition {
  type: string;
  status: string;
  lastTransitionTime: string;
  severity?: string;
  reason?: string;
  message?: string;
}

/** The fields that the status of every kind has. */
export const commonStatus = {
  conditions: keyedList(conditionSchema, 32, 'type'),
  observedGeneration: int64.min(1),
  deprecated: object({ v1beta1: opaque<{ conditions?: V1Beta1Condition[] }>().optional() }),
};

/** Labels and annotations for objects that are created later. */
export const templateMetadataSchema = someOf({ labels: stringMap, annotations: stringMap });
export type TemplateMetadata = z.infer<typeof templateMetadataSchema>;

/** Points to a provider's object. The API version comes from the contract labels of its CRD. */
export const contractVersionedObjectReferenceSchema = object({
  apiGroup: dnsSubdomain(),
  kind: kindName,
  name: dnsSubdomain(),
});
export type ContractVersionedObjectReference = z.infer<typeof contractVersionedObjectReferenceSchema>;

export const clusterClassTemplateReferenceSchema = object({
  apiVersion: groupVersion,
  kind: kindName,
  name: dnsSubdomain(),
});
export type ClusterClassTemplateReference = z.infer<typeof clusterClassTemplateReferenceSchema>;

export const labelSelectorSchema = object({
  matchLabels: stringMap.optional(),
  matchExpressions: z
    .array(object({ key: z.string(), operator: z.string(), values: z.array(z.string()).optional() }))
    .optional(),
}).meta({ 'x-kubernetes-map-type': 'atomic' });
export type LabelSelector = z.infer<typeof labelSelectorSchema>;
