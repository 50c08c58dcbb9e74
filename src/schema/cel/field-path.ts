import { suggest } from '../problem.js';
import { memberPath, memberSchema, type Schema } from '../schema.js';

const STEP = /\.([^.[\]]+)|\['((?:[^'\\]|\\[abfnrtv'\\])*)'\]/gy;
const CONTROLS: Readonly<Record<string, string>> = { a: '\x07', b: '\b', f: '\f', n: '\n', r: '\r', t: '\t', v: '\v' };

/** Follows a rule's `fieldPath`, such as `.limits['cpu.max']`, from the value at `path`. */
export function followFieldPath(fieldPath: string, schema: Schema, path: string): { path: string } | { fault: string } {
  let [current, reached, length] = [schema, path, 0];
  for (const [step, plain, quoted = ''] of fieldPath.matchAll(STEP)) {
    const key = plain ?? quoted.replace(/\\(.)/g, (_, letter: string) => CONTROLS[letter] ?? letter);
    const child = memberSchema(current, key);
    if (child === undefined) {
      return {
        fault: `leads to no field ${JSON.stringify(key)}${suggest(key, Object.keys(current.properties ?? {}))}`,
      };
    }
    [current, reached, length] = [child, memberPath(reached, current, key), length + step.length];
  }
  const isWhole = length === fieldPath.length && !/[\n\r]/.test(fieldPath);
  return isWhole ? { path: reached } : { fault: "must be made of steps such as .name and ['name']" };
}
