import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { type KubeObject, kubeObjectSchema } from '../api/index.js';
import { getAt } from '../json/index.js';
import { messageOf } from '../kube/index.js';
import { readYamlDocuments } from '../yaml/index.js';

export interface Manifest {
  object: KubeObject;
  /** `file:line` */
  source: string;
}

/** The objects in YAML or JSON files, and in the files directly inside folders. */
export function readManifests(paths: readonly string[]): Manifest[] {
  const manifests = paths.flatMap(filesAt).flatMap(readManifestFile);
  if (manifests.length === 0) throw new Error(`no objects in ${paths.join(', ')}`);
  return manifests;
}

function filesAt(path: string): string[] {
  const found = statSync(path, { throwIfNoEntry: false });
  if (!found) throw new Error(`${path}: no such file or folder`);
  if (!found.isDirectory()) return [path];
  const names = readdirSync(path).filter((name) => /\.(ya?ml|json)$/.test(name));
  return names.sort().map((name) => join(path, name));
}

function readManifestFile(path: string): Manifest[] {
  return documentsIn(path).flatMap(({ value, line, lineOf }) => {
    const items = getAt(value, ['items']);
    if (!Array.isArray(items) || !String(getAt(value, ['kind'])).endsWith('List'))
      return manifest(value, `${path}:${line}`);
    return items.map((item, index) => manifest(item, `${path}:${lineOf(['items', index])}`));
  });
}

function documentsIn(path: string) {
  try {
    return readYamlDocuments(readFileSync(path, 'utf8'));
  } catch (error) {
    throw new Error(`${path}: ${messageOf(error)}`, { cause: error });
  }
}

function manifest(value: unknown, source: string): Manifest {
  const [issue] = kubeObjectSchema.safeParse(value).error?.issues ?? [];
  if (issue) throw new Error(`${source}: ${issue.path.join('.') || 'the document'}: ${issue.message}`);
  return { object: value as KubeObject, source };
}
