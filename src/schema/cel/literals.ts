import type { Steps } from '../limits.js';
import { compileRegex, type Regex } from '../regex.js';
import { type Call, type Collection, childrenOf, type Node } from './ast.js';
import { CompileError, EvaluationError } from './errors.js';
import { evaluate } from './evaluate.js';
import { formatFault } from './library/format.js';
import { Meter } from './meter.js';
import { sameType, showType, type Type } from './types.js';

const CONVERSIONS = ['bool', 'bytes', 'double', 'duration', 'dyn', 'int', 'string', 'timestamp', 'type', 'uint'];
const REGEX_FUNCTIONS = ['matches', 'find', 'findAll'];

/**
 * Works out what is made of literals alone, and refuses the literals that Kubernetes refuses: lists and maps of mixed
 * types, conversions that fail, bad regular expressions and bad format strings. Returns the regular expressions.
 * @throws CompileError
 */
export function prepareLiterals(root: Node, steps: Steps): Map<string, Regex> {
  const regexes = new Map<string, Regex>();

  const compile = ({ constant: pattern, position }: Node): void => {
    if (typeof pattern !== 'string' || regexes.has(pattern)) return;
    const regex = compileRegex(pattern, steps);
    if (typeof regex === 'string') throw new CompileError(`this is not valid RE2 syntax: ${regex}`, position);
    regexes.set(pattern, regex);
  };

  const fold = (node: Node): void => {
    if (childrenOf(node).some((child) => child.constant === undefined)) return;
    try {
      node.constant = evaluate(node, new Map(), new Meter(steps, regexes));
    } catch (error) {
      throw error instanceof EvaluationError ? new CompileError(error.message, node.position) : error;
    }
  };

  const visit = (node: Node, mayMix: boolean): void => {
    const isFormat = node.kind === 'call' && node.name === 'format';
    for (const child of childrenOf(node)) visit(child, mayMix || isFormat);
    if (node.kind === 'list' || node.kind === 'map') {
      if (!mayMix) assertUniform(node);
      fold(node);
    } else if (node.kind === 'call') {
      if (isFormat) assertFormat(node);
      if (CONVERSIONS.includes(node.name)) fold(node);
      if (REGEX_FUNCTIONS.includes(node.name) && node.args[1]) compile(node.args[1]);
    }
  };

  visit(root, false);
  return regexes;
}

function assertUniform({ kind, entries, position }: Collection): void {
  const keys = entries.flatMap(({ key }) => key?.type ?? []);
  const values = entries.map(({ value, optional }) => (optional ? value.type.params[0] : undefined) ?? value.type);
  for (const types of [keys, values]) {
    const first = types[0] as Type;
    const other = types.find((type) => !sameType(type, first));
    if (other) throw new CompileError(`this ${kind} mixes ${showType(first)} and ${showType(other)}`, position);
  }
}

function assertFormat({ args: [template, values], position }: Call): void {
  if (template?.kind !== 'literal' || typeof template.constant !== 'string' || values?.kind !== 'list') return;
  const kinds = values.entries.map(({ value }) => value.type.kind);
  const nested = values.entries.flatMap(({ value }) => kindsInside(value));
  const fault = formatFault(template.constant, kinds) ?? formatFault('%s'.repeat(nested.length), nested);
  if (fault) throw new CompileError(fault, position);
}

function kindsInside(node: Node): string[] {
  if (node.kind !== 'list' && node.kind !== 'map') return [];
  return childrenOf(node).flatMap((child) => [child.type.kind, ...kindsInside(child)]);
}
