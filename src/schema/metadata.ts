import { isObject } from '../json/index.js';
import { isLabelValue, isQualifiedName } from './formats/names.js';
import type { Problem } from './problem.js';
import type { Schema } from './schema.js';

const MAX_ANNOTATION_BYTES = 256 * 1024;
const KEY_SHAPE = 'an optional DNS name and "/", then up to 63 letters, digits, "-", "_" or "."';
const VALUE_SHAPE = 'up to 63 letters, digits, "-", "_" or ".", starting and ending with a letter or digit';

const text: Schema = { type: 'string' };
const whole: Schema = { type: 'integer' };
const records: Schema = { type: 'array', items: { type: 'object', 'x-kubernetes-preserve-unknown-fields': true } };

/** ObjectMeta, which the API server holds every resource and embedded resource to. */
export const METADATA_SCHEMA: Schema = {
  type: 'object',
  properties: {
    name: text,
    generateName: text,
    namespace: text,
    selfLink: text,
    uid: text,
    resourceVersion: text,
    generation: whole,
    creationTimestamp: text,
    deletionTimestamp: text,
    deletionGracePeriodSeconds: whole,
    labels: { type: 'object', additionalProperties: { ...text, default: '' } },
    annotations: { type: 'object', additionalProperties: { ...text, default: '' } },
    ownerReferences: records,
    finalizers: { type: 'array', items: text },
    managedFields: records,
  },
};

/** Whoever knows the schema reports a value that is no string. */
const textOf = (value: unknown): string => (typeof value === 'string' ? value : '');

/** Checks the keys, values and size of `labels` and `annotations` in the object at `path`. */
export function validateLabelsAndAnnotations(metadata: unknown, path: string): Problem[] {
  if (!isObject(metadata)) return [];
  const problems: Problem[] = [];
  for (const [key, value] of Object.entries(isObject(metadata.labels) ? metadata.labels : {})) {
    const at = `${path}.labels[${key}]`;
    if (!isQualifiedName(key)) problems.push({ path: at, message: `a label's key must be ${KEY_SHAPE}` });
    if (!isLabelValue(textOf(value))) problems.push({ path: at, message: `a label's value must be ${VALUE_SHAPE}` });
  }
  let bytes = 0;
  for (const [key, value] of Object.entries(isObject(metadata.annotations) ? metadata.annotations : {})) {
    bytes += Buffer.byteLength(key) + Buffer.byteLength(textOf(value));
    if (isQualifiedName(key.toLowerCase())) continue;
    problems.push({ path: `${path}.annotations[${key}]`, message: `an annotation's key must be ${KEY_SHAPE}` });
  }
  if (bytes > MAX_ANNOTATION_BYTES) {
    problems.push({ path: `${path}.annotations`, message: `must not exceed ${MAX_ANNOTATION_BYTES} bytes in all` });
  }
  return problems;
}
