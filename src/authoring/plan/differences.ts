import { equal, getOwn, isObject, type Json } from '../../json/index.js';
import type { KubeObject } from '../../kube/object.js';
import { presentable } from '../../topology/preview/render.js';
import type { Role } from '../../topology/roles.js';
import { formatPath } from '../input/field-paths.js';
import type { Steps } from '../input/manifests.js';
import type { FieldChange, ObjectChange } from './types.js';

type Objects = ReadonlyMap<Role, KubeObject>;

const LIST_KEYS = ['name', 'path'];

/** The items by the field that tells them apart, if there is one. */
function keyed(list: Json[], field: string): Map<string, Json> | undefined {
  const items = new Map(list.map((item) => [isObject(item) ? item[field] : undefined, item]));
  const isKeyed = items.size === list.length && [...items.keys()].every((key) => typeof key === 'string');
  return isKeyed ? (items as Map<string, Json>) : undefined;
}

function* listChanges(before: Json[], after: Json[], path: Steps): Iterable<FieldChange> {
  for (const field of LIST_KEYS) {
    const [old, now] = [keyed(before, field), keyed(after, field)];
    const shared = (a: Map<string, Json>, b: Map<string, Json>): string[] => [...a.keys()].filter((key) => b.has(key));
    // A change of order alone replaces machines too, so it must show.
    if (!old || !now || !equal(shared(old, now), shared(now, old))) continue;
    for (const key of new Set([...old.keys(), ...now.keys()])) {
      for (const change of fieldChanges(old.get(key), now.get(key), [])) {
        const rest = change.path && !change.path.startsWith('[') ? `.${change.path}` : change.path;
        yield { ...change, path: `${formatPath(path)}[${key}]${rest}` };
      }
    }
    return;
  }
  let [head, tail] = [0, 0];
  const shorter = Math.min(before.length, after.length);
  while (head < shorter && equal(before[head], after[head])) head++;
  while (head + tail < shorter && equal(before.at(-1 - tail), after.at(-1 - tail))) tail++;
  const [old, now] = [before.slice(head, before.length - tail), after.slice(head, after.length - tail)];
  for (let at = 0; at < Math.max(old.length, now.length); at++) {
    yield* fieldChanges(old[at], now[at], [...path, head + at]);
  }
}

export function* fieldChanges(before: Json | undefined, after: Json | undefined, path: Steps): Iterable<FieldChange> {
  if (equal(before, after)) return;
  if (Array.isArray(before) && Array.isArray(after)) yield* listChanges(before, after, path);
  else if (isObject(before) && isObject(after)) {
    for (const key of [...new Set([...Object.keys(before), ...Object.keys(after)])].sort()) {
      yield* fieldChanges(getOwn(before, key), getOwn(after, key), [...path, key]);
    }
  } else yield { path: formatPath(path), before, after };
}

/** Replaces whole names, wherever they stand in the strings of a value. */
export function withNamesReplaced<T>(value: T, names: ReadonlyMap<string, string>): T {
  const replace = (name: string): string => names.get(name) ?? name;
  const longestFirst = [...names.keys()].sort((left, right) => right.length - left.length);
  const visit = (node: unknown): unknown => {
    if (Array.isArray(node)) return node.map(visit);
    if (isObject(node)) return Object.fromEntries(Object.entries(node).map(([key, member]) => [key, visit(member)]));
    if (typeof node !== 'string') return node;
    const present = longestFirst.filter((name) => node.includes(name)).map((name) => name.replace(/\W/g, '\\$&'));
    if (present.length === 0) return node;
    return node.replace(new RegExp(`(?<![a-z0-9])(?:${present.join('|')})(?![a-z0-9])`, 'g'), replace);
  };
  return visit(value) as T;
}

/** A placeholder for each generated name. A health check goes by the name of what it checks. */
function generatedNames(before: Objects, after: Objects): Map<string, string> {
  const names = new Map<string, string>();
  for (const [objects, prefix] of [
    [before, ''],
    [after, 'new '],
  ] as const) {
    for (const [role, { metadata }] of objects) {
      if (!names.has(metadata.name) && !role.endsWith('/healthCheck')) names.set(metadata.name, `<${prefix}${role}>`);
    }
  }
  // A naming template may give an object the Cluster's own name.
  names.delete((after.get('cluster') as KubeObject).metadata.name);
  return names;
}

function content(object: KubeObject): Json {
  const { apiVersion, kind, metadata, spec } = presentable(object);
  const { labels = {}, annotations = {} } = metadata;
  return { apiVersion, kind, metadata: { labels, annotations }, spec } as Json;
}

/** What it takes, all in all, to get from one set of objects to the other. */
export function objectChanges(before: Objects, after: Objects): ObjectChange[] {
  const names = generatedNames(before, after);
  return [...new Set([...after.keys(), ...before.keys()])].flatMap((role): ObjectChange[] => {
    const [old, now] = [before.get(role), after.get(role)];
    if (old === now) return [];
    const identity = { kind: ((now ?? old) as KubeObject).kind, name: old?.metadata.name };
    if (!old || !now) return [{ role, action: old ? 'delete' : 'create', ...identity, fields: [] }];
    const fields = withNamesReplaced([...fieldChanges(content(old), content(now), [])], names);
    const action = old.metadata.name === now.metadata.name ? 'update' : 'rotate';
    return fields.length > 0 || action === 'rotate' ? [{ role, action, ...identity, fields }] : [];
  });
}
