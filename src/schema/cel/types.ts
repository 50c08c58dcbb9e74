import type { Steps } from '../limits.js';
import { CompileError } from './errors.js';
import type { Shape } from './shape.js';

/** A static type. One of kind `variable` is not known yet, and is the same as another only if it is that object. */
export interface Type {
  readonly kind: string;
  readonly params: readonly Type[];
  /** For an object: its fields. Two objects have one type only if they come from one schema. */
  readonly shape?: Shape;
}

export function typeOf(kind: string, ...params: Type[]): Type {
  return { kind, params };
}

export const DYN = typeOf('dyn');
export const BOOL = typeOf('bool');

const NEVER_NULL: readonly string[] = ['bool', 'int', 'uint', 'double', 'string', 'bytes', 'list', 'map', 'type'];
const MAX_TYPE_DEPTH = 250;
const MAX_INFERENCE_STEPS = 300_000;

export function showType({ kind, params }: Type, depth = 0): string {
  if (params.length === 0) return kind === 'variable' ? 'dyn' : kind;
  return `${kind}<${depth > 3 ? '…' : params.map((param) => showType(param, depth + 1)).join(', ')}>`;
}

export function sameType(a: Type, b: Type): boolean {
  if (a === b) return true;
  if (a.kind !== b.kind || a.kind === 'variable' || a.shape !== b.shape) return false;
  return a.params.every((param, at) => sameType(param, b.params[at] ?? DYN));
}

function isAsGeneral(a: Type, b: Type): boolean {
  if (a.kind === 'dyn' || a.kind === 'variable') return true;
  if (a.kind !== b.kind || a.shape !== b.shape) return false;
  return a.kind === 'type' || a.params.every((param, at) => isAsGeneral(param, b.params[at] ?? DYN));
}

export function moreGeneral(a: Type, b: Type): Type {
  return isAsGeneral(a, b) ? a : b;
}

/** Works out the type variables of one expression. */
export class Inference {
  readonly #bound = new Map<Type, Type>();
  #trial = new Map<Type, Type>();
  readonly #steps: Steps;
  #count = 0;

  constructor(steps: Steps) {
    this.#steps = steps;
  }

  /** Whether each actual type fits its expected one. Variables are bound only if all do. */
  fits(actual: readonly Type[], expected: readonly Type[]): boolean {
    const fits = this.#unifyAll(actual, expected, 0);
    if (fits) for (const [variable, type] of this.#trial) this.#bound.set(variable, type);
    this.#trial = new Map();
    return fits;
  }

  /** Replaces the variables that are known, and the others by `unknown` if that is given. */
  resolve(type: Type, unknown?: Type, depth = 0): Type {
    this.#step(depth);
    if (type.kind === 'variable') {
      const known = this.#lookUp(type);
      return known ? this.resolve(known, unknown, depth + 1) : (unknown ?? type);
    }
    if (type.params.length === 0) return type;
    return typeOf(type.kind, ...type.params.map((param) => this.resolve(param, unknown, depth + 1)));
  }

  #step(depth: number): void {
    this.#steps.spend();
    if (depth > MAX_TYPE_DEPTH || ++this.#count > MAX_INFERENCE_STEPS)
      throw new CompileError('its types are too complex', 0);
  }

  #lookUp(variable: Type): Type | undefined {
    return this.#trial.get(variable) ?? this.#bound.get(variable);
  }

  #unifyAll(left: readonly Type[], right: readonly Type[], depth: number): boolean {
    return left.length === right.length && left.every((type, at) => this.#unify(type, right[at] ?? DYN, depth + 1));
  }

  #unify(a: Type, b: Type, depth: number): boolean {
    this.#step(depth);
    if (a === b) return true;
    if (b.kind === 'variable') return this.#bind(b, a, depth);
    if (a.kind === 'variable') return this.#bind(a, b, depth);
    if (a.kind === 'dyn' || b.kind === 'dyn') return true;
    if (a.kind === 'null' || b.kind === 'null') return !NEVER_NULL.includes(a.kind) && !NEVER_NULL.includes(b.kind);
    return a.kind === b.kind && a.shape === b.shape && (a.kind === 'type' || this.#unifyAll(a.params, b.params, depth));
  }

  #bind(variable: Type, type: Type, depth: number): boolean {
    const known = this.#lookUp(variable);
    if (known && !this.#unify(type, known, depth + 1)) return false;
    const chosen = known ? moreGeneral(type, known) : type;
    if (this.#mentions(chosen, variable, depth)) return known !== undefined || this.resolve(chosen) === variable;
    this.#trial.set(variable, chosen);
    return true;
  }

  #mentions(type: Type, variable: Type, depth: number): boolean {
    this.#step(depth);
    const known = type.kind === 'variable' ? this.#lookUp(type) : undefined;
    return (
      type === variable || (known ? [known] : type.params).some((part) => this.#mentions(part, variable, depth + 1))
    );
  }
}
