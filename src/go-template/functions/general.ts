import { fault } from '../error.js';
import { decodeJson, encodeJson, type JsonStyle } from '../go/json.js';
import { toText } from '../go/utf8.js';
import { chargeEscapes, type FunctionTable, fixed, type GoFunction, variadic } from '../runtime/signature.js';
import { deepEqual, isTruthy, kindName, typeName } from '../runtime/values.js';

const COMPACT: JsonStyle = { escapeHtml: true, pretty: false };
const PRETTY: JsonStyle = { escapeHtml: true, pretty: true };
const RAW: JsonStyle = { escapeHtml: false, pretty: false };
const MAX_FAILURE_LENGTH = 1024;

function toJson(style: JsonStyle, strict: boolean): GoFunction {
  return fixed(['tree'], (value, budget) =>
    chargeEscapes(encodeJson(value, style) ?? (strict ? fault('JSON cannot hold the value') : ''), budget),
  );
}

function fromJson(strict: boolean): GoFunction {
  return fixed(['string'], (text, budget) => {
    budget.spend(text.length);
    return decodeJson(text, strict);
  });
}

/** Defaults, types and JSON. */
export const GENERAL_FUNCTIONS: FunctionTable = {
  default: variadic(['any'], 'any', (fallback, [given]) => (isTruthy(given) ? given : fallback)),
  empty: fixed(['any'], (value) => !isTruthy(value)),
  coalesce: variadic([], 'any', (values) => values.find(isTruthy) ?? null),
  all: variadic([], 'any', (values) => values.every(isTruthy)),
  any: variadic([], 'any', (values) => values.some(isTruthy)),
  ternary: fixed(['any', 'any', 'bool'], (yes, no, condition) => (condition ? yes : no)),
  fail: fixed(['string'], (message) => fault(toText(message.slice(0, MAX_FAILURE_LENGTH)))),
  typeOf: fixed(['any'], typeName),
  typeIs: fixed(['string', 'any'], (type, value) => type === typeName(value)),
  typeIsLike: fixed(['string', 'any'], (type, value) => [type, `*${type}`].includes(typeName(value))),
  kindOf: fixed(['any'], kindName),
  kindIs: fixed(['string', 'any'], (kind, value) => kind === kindName(value)),
  deepEqual: fixed(['tree', 'any'], deepEqual),
  toJson: toJson(COMPACT, false),
  mustToJson: toJson(COMPACT, true),
  toPrettyJson: toJson(PRETTY, false),
  mustToPrettyJson: toJson(PRETTY, true),
  toRawJson: toJson(RAW, true),
  mustToRawJson: toJson(RAW, true),
  fromJson: fromJson(false),
  mustFromJson: fromJson(true),
};
