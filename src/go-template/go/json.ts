import { fault } from '../error.js';
import { checkBytes, checkNesting } from '../limits.js';
import { Complex, Dict, fromData, integerOf, isNil, List, Struct, type Value } from '../runtime/values.js';
import { hex } from './quote.js';
import { type Bytes, decode, strayByte, toBytes, toText } from './utf8.js';

export interface JsonStyle {
  readonly escapeHtml: boolean;
  readonly pretty: boolean;
}

function encodeString(bytes: Bytes, { escapeHtml }: JsonStyle): Bytes {
  const escaped = decode(bytes).replace(/[^ -\u{10ffff}]|["\\<>&\u2028\u2029\p{Cs}]/gu, (char) => {
    if (char < ' ' || char === '"' || char === '\\') return JSON.stringify(char).slice(1, -1);
    if (char < '~' && !escapeHtml) return char;
    return strayByte(char) === undefined ? `\\u${hex(char.charCodeAt(0), 4)}` : '\\ufffd';
  });
  return `"${toBytes(escaped)}"`;
}

function encodeValue(value: Value, style: JsonStyle, margin: string): Bytes | undefined {
  if (isNil(value)) return 'null';
  if (typeof value === 'string') return encodeString(value, style);
  if (value instanceof Complex || (typeof value === 'number' && !Number.isFinite(value))) return undefined;
  if (value instanceof Struct) {
    const marshalled = value.marshal();
    return marshalled === undefined ? undefined : encodeValue(marshalled, style, margin);
  }
  if (value instanceof List || value instanceof Dict) return value.isNil ? 'null' : encodeMembers(value, style, margin);
  return Object.is(value, -0) ? '-0' : String(integerOf(value) ?? value);
}

function encodeMembers(value: List | Dict, style: JsonStyle, margin: string): Bytes | undefined {
  const inner = margin && `${margin}  `;
  const members: Iterable<[Bytes | number, Value]> = value instanceof List ? value.items.entries() : value.sorted();
  let body = '';
  for (const [key, member] of members) {
    const text = encodeValue(member, style, inner);
    if (text === undefined) return undefined;
    const label = typeof key === 'string' ? encodeString(key, style) + (style.pretty ? ': ' : ':') : '';
    body += (body && ',') + inner + label + text;
    checkBytes(body.length);
  }
  if (body) body += margin;
  return value instanceof List ? `[${body}]` : `{${body}}`;
}

/** Undefined for what Go cannot marshal: infinities, NaN and complex numbers. */
export function encodeJson(value: Value, style: JsonStyle): Bytes | undefined {
  return encodeValue(value, style, style.pretty ? '\n' : '');
}

/** JSON.parse reads a number that is too large as infinity, where Go reports it and leaves nil. */
function dropOverflows(holder: Record<string, unknown>, depth: number, strict: boolean): void {
  checkNesting(depth);
  for (const [key, member] of Object.entries(holder)) {
    if (typeof member === 'object' && member !== null) {
      dropOverflows(member as Record<string, unknown>, depth + 1, strict);
    } else if (typeof member === 'number' && !Number.isFinite(member)) {
      holder[key] = strict ? fault('a number in the JSON is out of range') : null;
    }
  }
}

/** Unless `strict`, bad JSON gives nil. */
export function decodeJson(bytes: Bytes, strict: boolean): Value {
  const holder: Record<string, unknown> = {};
  try {
    holder.root = JSON.parse(toText(bytes));
  } catch {
    return strict ? fault('the text is not valid JSON') : null;
  }
  dropOverflows(holder, 0, strict);
  return fromData(holder.root);
}
