import type { ZodType } from 'zod';
import type { JsonObject } from '../json/index.js';
import { groupOf } from './kind.js';
import type { Kind, KubeObject } from './object.js';
import { toStructuralSchema } from './structural-schema.js';

export interface PrinterColumn {
  name: string;
  type: 'string' | 'integer' | 'number' | 'boolean' | 'date';
  jsonPath: string;
  description?: string;
  /** Above 0, shown only by `kubectl get -o wide`. */
  priority?: number;
}

export interface CrdOptions extends Kind {
  /** The object's fields, such as `spec` and `status`. `apiVersion`, `kind` and `metadata` are added or replaced. */
  schema: ZodType;
  /** Default: the kind in lower case, with an English plural ending. */
  plural?: string;
  /** Default true. */
  namespaced?: boolean;
  shortNames?: string[];
  categories?: string[];
  labels?: Record<string, string>;
  annotations?: Record<string, string>;
  printerColumns?: PrinterColumn[];
  /** Default: whether the schema has a `status`. */
  statusSubresource?: boolean;
  scale?: { specReplicasPath: string; statusReplicasPath: string; labelSelectorPath?: string };
}

export interface CustomResourceDefinition extends KubeObject {
  spec: {
    group: string;
    scope: 'Namespaced' | 'Cluster';
    names: {
      kind: string;
      listKind: string;
      plural: string;
      singular: string;
      shortNames?: string[];
      categories?: string[];
    };
    versions: {
      name: string;
      served: boolean;
      storage: boolean;
      schema: { openAPIV3Schema: JsonObject };
      subresources?: { status?: object; scale?: CrdOptions['scale'] };
      additionalPrinterColumns?: PrinterColumn[];
    }[];
  };
}

/** A CRD with one version, whose structural schema comes from a zod schema. */
export function buildCrd(options: CrdOptions): CustomResourceDefinition {
  const { apiVersion, kind, plural = pluralOf(kind), shortNames, categories, labels, annotations, scale } = options;
  const group = groupOf(apiVersion);
  if (!group.includes('.'))
    throw new Error(`${kind}: apiVersion ${apiVersion} needs a group with a dot, such as example.com/v1`);
  const openAPIV3Schema = rootSchema(options);
  const hasStatus = options.statusSubresource ?? Object.hasOwn(openAPIV3Schema.properties, 'status');
  const subresources = { ...(hasStatus && { status: {} }), ...(scale && { scale }) };
  return {
    apiVersion: 'apiextensions.k8s.io/v1',
    kind: 'CustomResourceDefinition',
    metadata: { name: `${plural}.${group}`, ...(labels && { labels }), ...(annotations && { annotations }) },
    spec: {
      group,
      scope: options.namespaced === false ? 'Cluster' : 'Namespaced',
      names: {
        kind,
        listKind: `${kind}List`,
        plural,
        singular: kind.toLowerCase(),
        ...(shortNames && { shortNames }),
        ...(categories && { categories }),
      },
      versions: [
        {
          name: apiVersion.slice(group.length + 1),
          served: true,
          storage: true,
          ...((hasStatus || scale) && { subresources }),
          ...(options.printerColumns && { additionalPrinterColumns: options.printerColumns }),
          schema: { openAPIV3Schema },
        },
      ],
    },
  };
}

export function pluralOf(kind: string): string {
  const name = kind.toLowerCase();
  if (/(s|x|z|ch|sh)$/.test(name)) return `${name}es`;
  return /[^aeiou]y$/.test(name) ? `${name.slice(0, -1)}ies` : `${name}s`;
}

function rootSchema({ kind, schema }: CrdOptions) {
  const { required, ...root } = toStructuralSchema(schema, kind);
  if (root.type !== 'object') throw new Error(`${kind}: the schema must be an object`);
  const standard = { apiVersion: { type: 'string' }, kind: { type: 'string' }, metadata: { type: 'object' } };
  const ownRequired = ((required ?? []) as string[]).filter((name) => !Object.hasOwn(standard, name));
  return {
    ...root,
    properties: { ...standard, ...(root.properties as JsonObject), ...standard },
    ...(ownRequired.length > 0 && { required: ownRequired }),
  };
}
