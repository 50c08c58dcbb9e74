import type { Json } from '../json/index.js';
import { Builder, scalarToJson } from './build.js';
import { Parser } from './parser.js';
import { resolveScalar } from './resolve.js';

export { readYamlDocuments, type YamlDocument } from './documents.js';
export { YamlError } from './error.js';
export { resolveScalar, type Scalar } from './resolve.js';

const SINGLE_WORD = /^\w[\w./@+=-]*$/;
/** Longer JSON could hold a key that is too long for YAML, or be nested too deeply. */
const MAX_FAST_JSON = 1024;
/** Where JSON and YAML may disagree: odd characters, some escapes, large numbers, `-0`, a key apart from its colon. */
const UNLIKE_JSON = /[^\n -~]|\\[/u]|\d{16}|\d[eE]|-0|"\s+:/;

function readCommonCase(text: string): Json | undefined {
  if (text.length > MAX_FAST_JSON) return undefined;
  if (SINGLE_WORD.test(text)) return scalarToJson(resolveScalar(text));
  if (!/^(?:\[?\{?"|\[\]|\{\})/.test(text) || UNLIKE_JSON.test(text)) return undefined;
  try {
    return JSON.parse(text);
  } catch {
    return undefined;
  }
}

/** What Go's sigs.k8s.io/yaml makes of a text. Only the first document counts. Throws YamlError. */
export function readGoYaml(text: string): Json {
  const common = readCommonCase(text);
  if (common !== undefined) return common;
  const root = new Parser(text).document();
  return root ? new Builder().build(root) : null;
}
