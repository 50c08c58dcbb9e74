import type * as Api from './client-options.js';
import type { Status } from './errors.js';
import type { KindOf } from './kind.js';
import type { KubeObject } from './object.js';
import { formatSelector } from './selector.js';

/** The server reads an apply body as YAML, which refuses or folds some characters that JSON leaves bare. */
export function escapeForYaml(json: string): string {
  return json.replace(
    /[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g,
    (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

export function parseEvent<T>(line: string): Api.WatchEvent<T> | { type: 'ERROR'; object: Status } {
  try {
    return JSON.parse(line);
  } catch {
    // The parser's own message quotes the text, which may be a Secret's.
    throw new Error('a watch event is not JSON');
  }
}

export function contentType(type: string) {
  return { 'content-type': `application/${type}` };
}

export function accept({ metadataOnly }: Api.GetOptions, as: string) {
  return metadataOnly ? { accept: `application/json;as=${as};g=meta.k8s.io;v=v1` } : undefined;
}

export function selectors({ labelSelector, fieldSelector }: Api.Selection) {
  return { labelSelector: formatSelector(labelSelector), fieldSelector };
}

/** Items of built-in lists come without their kind, and metadata-only objects with another. */
export function withKind<T extends KubeObject>({ apiVersion, kind }: KindOf<T>, object: T): T {
  object.apiVersion = apiVersion;
  object.kind = kind;
  return object;
}
