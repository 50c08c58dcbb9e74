import type { Call, Macro, Node } from './ast.js';
import { CompileError } from './errors.js';

/** For each way of writing a macro, by name and number of arguments: what it does and how many variables it binds. */
const FORMS: ReadonlyMap<string, readonly [Macro, number]> = new Map([
  ['all/2', ['all', 1]],
  ['all/3', ['all', 2]],
  ['exists/2', ['exists', 1]],
  ['exists/3', ['exists', 2]],
  ['exists_one/2', ['existsOne', 1]],
  ['exists_one/3', ['existsOne', 2]],
  ['existsOne/3', ['existsOne', 2]],
  ['filter/2', ['map', 1]],
  ['map/2', ['map', 1]],
  ['map/3', ['map', 1]],
  ['transformList/3', ['map', 2]],
  ['transformList/4', ['map', 2]],
  ['transformMap/3', ['transformMap', 2]],
  ['transformMap/4', ['transformMap', 2]],
  ['transformMapEntry/3', ['transformMapEntry', 2]],
  ['transformMapEntry/4', ['transformMapEntry', 2]],
  ['sortBy/2', ['sortBy', 1]],
  ['optMap/2', ['optMap', 1]],
  ['optFlatMap/2', ['optFlatMap', 1]],
]);

export function macroNames(): string[] {
  return [...FORMS.keys()].map((form) => form.slice(0, -2));
}

/** Turns a call into the macro that it spells, if any. */
export function expandMacro(call: Call): Node {
  const { name, position, type } = call;
  const [first, ...rest] = call.args;
  if (first === undefined) return call;
  if (!call.isMethod) {
    if (name !== 'has' || rest.length > 0) return call;
    if (first.kind === 'select' && first.mode === 'plain') return { ...first, mode: 'test' };
    throw new CompileError('has() takes a field, as in has(self.name)', position);
  }
  const form = FORMS.get(`${name}/${rest.length}`);
  if (form === undefined) return call;
  const [macro, count] = form;
  const variables = rest.slice(0, count).map((variable) => {
    if (variable.kind === 'identifier' && variable.name !== '__result__') return variable.name;
    throw new CompileError(`${name}() needs the name of a variable here`, variable.position);
  });
  if (variables[0] === variables[1]) throw new CompileError(`the variables of ${name}() must differ`, position);
  const expressions = name === 'filter' ? rest.toReversed() : rest.slice(count);
  const body = expressions.pop() as Node;
  return { kind: 'loop', macro, range: first, variables, condition: expressions[0], body, position, type };
}
