import type { Value } from '../runtime/values.js';

/** A constant. Numbers are untyped in Go: `3.0` can be passed as an int and `3` as a float64. */
export interface Literal {
  readonly kind: 'literal';
  /** Its value where no type is asked for; undefined for an integer that is too large for int. */
  readonly value: Value;
  readonly asInteger?: bigint;
  readonly asFloat?: number;
}

export interface Pipeline {
  readonly kind: 'pipeline';
  readonly line: number;
  readonly variables: readonly string[];
  /** `=` and not `:=`. */
  readonly assigns: boolean;
  readonly commands: readonly Command[];
}

export type Operand =
  | Literal
  | Pipeline
  | { readonly kind: 'nil' }
  | { readonly kind: 'dot' }
  | { readonly kind: 'variable'; readonly name: string }
  | { readonly kind: 'function'; readonly name: string }
  | { readonly kind: 'fields'; readonly of: Operand; readonly names: readonly string[] };

export interface Command {
  readonly head: Operand;
  readonly args: readonly Operand[];
}

export interface Branch {
  readonly kind: 'if' | 'with' | 'range';
  readonly pipeline: Pipeline;
  readonly body: Block;
  readonly otherwise: Block;
}

export interface Inclusion {
  readonly kind: 'template';
  readonly line: number;
  readonly name: string;
  readonly pipeline?: Pipeline;
}

export type Statement =
  | Pipeline
  | Branch
  | Inclusion
  | { readonly kind: 'text'; readonly text: string }
  | { readonly kind: 'break' | 'continue' };

export type Block = readonly Statement[];

/** Cluster API parses patches under this name, so `{{ template "tpl" }}` is the template itself. */
export const MAIN = 'tpl';

/** The templates of one source, by name. */
export type Definitions = ReadonlyMap<string, Block>;
