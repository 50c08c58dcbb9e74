import { isObject, type Json } from '../json/index.js';

/** Fields that hold a user's own data, in which an empty value means something. */
const VERBATIM = ['value', 'default', 'example', 'items', 'additionalProperties', 'not'];
const VERBATIM_MEMBERS = ['labels', 'annotations', 'settings', 'properties', 'enum', 'allOf', 'anyOf', 'oneOf'];

function isEmpty(value: Json | undefined): boolean {
  return value === undefined || value === null || value === '' || (typeof value === 'object' && !Object.keys(value)[0]);
}

/** A spec as it comes out of Cluster API's Go types, which leave out empty strings, lists and objects. */
export function withoutEmpty(value: Json | undefined): Json | undefined {
  if (Array.isArray(value)) return value.map((item) => withoutEmpty(item) ?? null);
  if (!isObject(value)) return value;
  const members = Object.entries(value).flatMap(([key, member]) => {
    if (VERBATIM.includes(key)) return [[key, member]];
    const kept = VERBATIM_MEMBERS.includes(key) ? member : withoutEmpty(member);
    return isEmpty(kept) ? [] : [[key, kept]];
  });
  return Object.fromEntries(members);
}
