// Usage: node test/go-template/vectors.mjs VECTORS.jsonl
// Runs results recorded from Go against dist, and exits 1 on any mismatch.
import { readFileSync } from 'node:fs';
import { isDeepStrictEqual } from 'node:util';
import { renderTemplate, TemplateError } from '../../dist/go-template/index.js';
import { parseTemplate } from '../../dist/go-template/template.js';
import { readGoYaml, YamlError } from '../../dist/yaml/index.js';

/** A record that holds a raw U+0085 may have been cut into two lines there. */
function* records(path) {
  let pending = '';
  for (const line of readFileSync(path, 'utf8').split('\n')) {
    if (!line && !pending) continue;
    const source = pending + line;
    try {
      yield { source, vector: JSON.parse(source) };
      pending = '';
    } catch {
      pending = `${source}\u0085`;
    }
  }
  if (pending) throw new Error(`${path} has a record that is not JSON: ${pending.slice(0, 80)}`);
}

/** Go keeps 64-bit integers. Those that a double would change are refused here, by design. */
function holdsUnsafeInteger(source) {
  const numbers = source.slice(source.lastIndexOf('"value":')).replace(/"(?:[^"\\]|\\.)*"/g, '');
  return (numbers.match(/(?<![\d.])\d{16,20}(?![\d.e])/g) ?? []).some((digits) => String(Number(digits)) !== digits);
}

function outcome({ template, data = {}, text }) {
  const result = { text };
  try {
    if (template !== undefined) result.text = renderTemplate(template, data);
    result.value = readGoYaml(template === undefined ? text : parseTemplate(template).render(data));
  } catch (error) {
    if (error instanceof TemplateError) return { error: error.phase, message: error.message };
    if (!(error instanceof YamlError)) throw error;
    Object.assign(result, { valueError: true, message: error.message });
  }
  return result;
}

const path = process.argv[2];
if (!path) throw new Error('usage: vectors.mjs VECTORS.jsonl');
const counts = { matched: 0, refused: 0, mismatched: 0 };
for (const { source, vector } of records(path)) {
  const actual = outcome(vector);
  const sameText = actual.error === vector.error && actual.text === vector.text;
  if (sameText && (vector.valueError ? actual.valueError : isDeepStrictEqual(actual.value, vector.value))) {
    counts.matched++;
  } else if (sameText && actual.message?.includes('2^53') && holdsUnsafeInteger(source)) {
    counts.refused++;
  } else {
    counts.mismatched++;
    console.log(`expected ${source}\n     got ${JSON.stringify(actual)}`);
  }
}
console.log(
  `${counts.matched} matched, ${counts.refused} refused for an integer beyond 2^53, ${counts.mismatched} mismatched`,
);
process.exitCode = counts.mismatched > 0 || counts.matched === 0 ? 1 : 0;
