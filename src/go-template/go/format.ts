import { fault } from '../error.js';
import { checkBytes } from '../limits.js';
import { Complex, Dict, Integer, isNil, List, Struct, typeName, type Value } from '../runtime/values.js';
import { type Directive, formatFloat, formatInteger, formatString, pad, truncate } from './format-scalars.js';
import { type Bytes, toBytes } from './utf8.js';

const STRING_VERBS = 'vsqxX';

function joinChecked<T>(items: readonly T[], separator: string, format: (item: T) => Bytes): Bytes {
  let size = 0;
  const parts = items.map((item) => {
    const part = format(item);
    size += part.length;
    checkBytes(size);
    return part;
  });
  return parts.join(separator);
}

function formatMember(value: Value, directive: Directive): Bytes {
  if (!isNil(value)) return formatTyped(value, directive);
  return directive.goSyntax ? 'interface {}(nil)' : '<nil>';
}

function formatCollection(value: List | Dict, directive: Directive): Bytes {
  const separator = directive.goSyntax ? ', ' : ' ';
  const format = (member: Value): Bytes => formatMember(member, directive);
  const body =
    value instanceof List
      ? joinChecked(value.items, separator, format)
      : joinChecked(value.sorted(), separator, ([key, member]) => `${format(key)}:${format(member)}`);
  if (directive.goSyntax) return value.type + (value.isNil ? '(nil)' : `{${body}}`);
  return `${value instanceof Dict ? 'map' : ''}[${body}]`;
}

function formatSuited(value: NonNullable<Value>, directive: Directive): Bytes | undefined {
  const { verb, goSyntax } = directive;
  if (typeof value === 'string') return formatString(value, directive);
  if (typeof value === 'number') return formatFloat(value, directive);
  if (typeof value === 'bigint') return formatInteger(value, directive);
  if (typeof value === 'boolean') return verb === 'v' || verb === 't' ? pad(String(value), directive) : undefined;
  if (value instanceof List || value instanceof Dict) return formatCollection(value, directive);
  if (value instanceof Complex) {
    const real = formatFloat(value.real, directive);
    return real && `(${real}${formatFloat(value.imaginary, { ...directive, plus: true })}i)`;
  }
  const text = !goSyntax && STRING_VERBS.includes(verb) ? value.text() : undefined;
  if (text !== undefined) return formatString(text, directive);
  if (value instanceof Struct) return fault(`printing the internals of ${value.type} is not supported`);
  const asHex = goSyntax && verb === 'v' && value.kind[0] === 'u';
  return formatInteger(value.value, asHex ? { ...directive, verb: 'x', sharp: true } : directive);
}

function wrongVerb(value: Value, directive: Directive): Bytes {
  const plain = value instanceof Integer ? value.value : value;
  const shown = isNil(plain) ? '<nil>' : `${typeName(value)}=${formatTyped(plain, { ...directive, verb: 'v' })}`;
  return `%!${toBytes(directive.verb)}(${shown})`;
}

function formatTyped(value: NonNullable<Value>, directive: Directive): Bytes {
  return formatSuited(value, directive) ?? wrongVerb(value, directive);
}

export function formatValue(value: Value, directive: Directive): Bytes {
  const { verb } = directive;
  if (isNil(value)) return verb === 'v' || verb === 'T' ? pad('<nil>', directive) : wrongVerb(value, directive);
  if (verb === 'T') return pad(truncate(typeName(value), directive), directive);
  if (verb === 'p' && (value instanceof List || value instanceof Dict)) fault('addresses cannot be printed');
  return verb === 'p' || verb === 'w' ? wrongVerb(value, directive) : formatTyped(value, directive);
}

/** What `%v` prints. */
export function show(value: Value): Bytes {
  if (typeof value === 'string') return value;
  if (typeof value === 'boolean' || typeof value === 'bigint') return String(value);
  if (typeof value === 'number' && Math.abs(value) >= 1e-4 && Math.abs(value) < 1e6) return String(value);
  return formatValue(value, { verb: 'v' });
}

/** Go's `Sprint`: a space goes between two operands when neither is a string. */
export function sprint(values: readonly Value[]): Bytes {
  const spaced = (at: number): boolean =>
    at > 0 && typeof values[at] !== 'string' && typeof values[at - 1] !== 'string';
  return values.map((value, at) => (spaced(at) ? ' ' : '') + show(value)).join('');
}
