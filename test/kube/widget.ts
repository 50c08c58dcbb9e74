import { z } from 'zod';
import { defineKind } from '../../src/kube/index.js';

// One field for each kind of zod schema that needs its own treatment in a CRD.
const tree = z.object({
  get children() {
    return z.array(tree).optional();
  },
});
const spec = z.object({
  size: z.int().positive().default(1),
  port: z.union([z.int(), z.string()]).optional(),
  mode: z.union([z.literal('a'), z.literal('b')]).optional(),
  level: z.enum(['low']).nullish(),
  since: z.iso.datetime().optional(),
  contact: z.email().optional(),
  anything: z.unknown().optional(),
  json: z.json().optional(),
  loose: z.looseObject({ known: z.string().optional() }).optional(),
  counts: z.record(z.string(), z.int()).optional(),
  shape: z
    .discriminatedUnion('is', [z.object({ is: z.literal('dot') }), z.object({ is: z.literal('box'), side: z.int() })])
    .optional(),
  tree: tree.optional(),
  parts: z
    .array(z.object({ name: z.string() }))
    .meta({ 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] })
    .optional(),
});
export const Widget = defineKind({
  apiVersion: 'example.com/v1',
  kind: 'Widget',
  schema: z.object({ spec, status: z.object({ note: z.string() }).optional() }),
});
