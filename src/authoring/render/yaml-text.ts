import { isObject, type Json } from '../../json/index.js';
import { resolveScalar } from '../../yaml/index.js';

// Loading the yaml package would add a third to the time of a render, and JSON needs little of it.

/** What neither a terminal nor a YAML parser takes as it is. */
const UNPRINTABLE = /[^\P{Cc}\n\t]|[\p{Cs}\u2028\u2029\ufeff\ufffe\uffff]/u;
const PLAIN = /^[A-Za-z_/][\w./@=+,:-]*(?: [\w./@=+,:-]+)*$/;

/** A value as JSON that is safe to print, which is YAML too. */
export function jsonText(value: unknown, indent?: number): string {
  const escaped = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return JSON.stringify(value, undefined, indent).replace(/[\u007f-\u009f\u2028\u2029\ufeff\ufffe\uffff]/g, escaped);
}

function scalarText(value: Json): string {
  const isPlain = typeof value === 'string' && PLAIN.test(value) && !/:( |$)/.test(value);
  return isPlain && resolveScalar(value) === value ? value : jsonText(value);
}

function blockText(text: string, indent: string): string | undefined {
  const body = text.replace(/\n$/, '');
  if (!text.includes('\n') || UNPRINTABLE.test(text) || !/^\S/.test(body) || !/\S$/.test(body)) return undefined;
  const lines = body.split('\n').map((line) => line && indent + line);
  return [body === text ? '|-' : '|', ...lines].join('\n');
}

/** The lines of a non-empty object or list, of which the first lacks its indent. */
function collectionText(value: Json, indent: string): string | undefined {
  const inner = `${indent}  `;
  const leaf = (member: Json): string => (typeof member === 'string' && blockText(member, inner)) || scalarText(member);
  const entry = ([key, member]: [string, Json]): string => {
    const below = Array.isArray(member) ? indent : inner;
    const nested = collectionText(member, below);
    // A parser looks only so far for the colon after a key.
    const name = key.length > 150 ? `? ${scalarText(key)}\n${indent}` : scalarText(key);
    return nested ? `${name}:\n${below}${nested}` : `${name}: ${leaf(member)}`;
  };
  const lines = Array.isArray(value)
    ? value.map((item) => `- ${collectionText(item, inner) ?? leaf(item)}`)
    : Object.entries(isObject(value) ? value : {}).map(entry);
  return lines.length > 0 ? lines.join(`\n${indent}`) : undefined;
}

/** JSON as block YAML that reads back the same under YAML 1.1 and 1.2. */
export function yamlText(value: unknown): string {
  return `${collectionText(value as Json, '') ?? scalarText(value as Json)}\n`;
}
