import { childrenOf, type Entry, type Node } from './ast.js';
import { CompileError } from './errors.js';
import { type Token, tokenize, unquote } from './lexer.js';
import { expandMacro } from './macros.js';
import { RESERVED_WORDS } from './names.js';
import { DYN } from './types.js';
import type { Value } from './values.js';

const MAX_SOURCE_LENGTH = 100_000;
const MAX_DEPTH = 250;
const CONSTANTS: ReadonlyMap<string, Value> = new Map([
  ['true', true],
  ['false', false],
  ['null', null],
]);

/** From the loosest to the tightest. */
const BINARY_LEVELS: readonly (readonly string[])[] = [
  ['==', '!=', '<', '<=', '>', '>=', 'in'],
  ['+', '-'],
  ['*', '/', '%'],
];

/** @throws CompileError */
export function parse(source: string): Node {
  if (source.length > MAX_SOURCE_LENGTH) throw new CompileError(`it is longer than ${MAX_SOURCE_LENGTH} characters`, 0);
  const root = new Parser(source).whole();
  assertDepth(root, 0);
  return root;
}

function tooDeep(position: number): CompileError {
  return new CompileError(`it is nested more than ${MAX_DEPTH} levels deep`, position);
}

/** A chain such as `a + b + c` deepens the tree without deepening the parser. */
function assertDepth(node: Node, depth: number): void {
  if (depth > MAX_DEPTH) throw tooDeep(node.position);
  for (const child of childrenOf(node)) assertDepth(child, depth + 1);
}

function call(name: string, args: Node[], { position }: Token, isMethod = false): Node {
  return expandMacro({ kind: 'call', name, isMethod, args, overloads: [], position, type: DYN });
}

function numberOf({ kind, text, position }: Token, negative: boolean): Value {
  if (kind === 'double' && Number.isFinite(Number(text))) return negative ? -Number(text) : Number(text);
  if (kind === 'integer') {
    const value = BigInt(text.replace(/u$/i, '')) * (negative ? -1n : 1n);
    if (!/u$/i.test(text) && BigInt.asIntN(64, value) === value) return value;
    if (/u$/i.test(text) && !negative && BigInt.asUintN(64, value) === value) return { kind: 'uint', value };
  }
  throw new CompileError('a number is out of range', position);
}

class Parser {
  readonly #tokens: Token[];
  readonly #end: Token;
  #next = 0;
  #depth = 0;

  constructor(source: string) {
    this.#tokens = tokenize(source);
    this.#end = { kind: 'end', text: '', position: source.length };
  }

  whole(): Node {
    const root = this.#expression();
    if (this.#peek() !== this.#end) throw this.#expected('an operator');
    return root;
  }

  #peek(ahead = 0): Token {
    return this.#tokens[this.#next + ahead] ?? this.#end;
  }

  #accept(...symbols: readonly string[]): Token | undefined {
    return symbols.includes(this.#peek().text) ? this.#tokens[this.#next++] : undefined;
  }

  #expect(symbol: string): void {
    if (!this.#accept(symbol)) throw this.#expected(`"${symbol}"`);
  }

  #expected(what: string): CompileError {
    const { kind, text, position } = this.#peek();
    const found = kind === 'end' ? 'the end' : JSON.stringify(text.slice(0, 40));
    return new CompileError(`expected ${what}, but found ${found}`, position);
  }

  #expression(): Node {
    if (++this.#depth > MAX_DEPTH) throw tooDeep(this.#peek().position);
    let node = this.#logic('||');
    const question = this.#accept('?');
    if (question) {
      const whenTrue = this.#logic('||');
      this.#expect(':');
      node = call('?:', [node, whenTrue, this.#expression()], question);
    }
    this.#depth--;
    return node;
  }

  #logic(kind: '&&' | '||'): Node {
    const terms: Node[] = [];
    do terms.push(kind === '||' ? this.#logic('&&') : this.#binary(0));
    while (this.#accept(kind));
    const first = terms[0] as Node;
    return terms.length === 1 ? first : { kind, terms, position: first.position, type: DYN };
  }

  #binary(level: number): Node {
    const symbols = BINARY_LEVELS[level];
    if (symbols === undefined) return this.#unary();
    let node = this.#binary(level + 1);
    for (let operator = this.#accept(...symbols); operator; operator = this.#accept(...symbols)) {
      node = call(operator.text, [node, this.#binary(level + 1)], operator);
    }
    return node;
  }

  #atNegativeNumber(): boolean {
    return this.#peek().text === '-' && ['integer', 'double'].includes(this.#peek(1).kind);
  }

  #unary(): Node {
    const operator = this.#atNegativeNumber() ? undefined : this.#accept('!', '-');
    if (operator === undefined) return this.#member();
    let applies = true;
    while (this.#accept(operator.text)) applies = !applies;
    return applies ? call(operator.text, [this.#member()], operator) : this.#member();
  }

  #member(): Node {
    let node = this.#primary();
    for (let opening = this.#accept('.', '['); opening; opening = this.#accept('.', '[')) {
      const optional = this.#accept('?') !== undefined;
      if (opening.text === '[') {
        node = call(optional ? '[?]' : '[]', [node, this.#expression()], opening);
        this.#expect(']');
        continue;
      }
      const name = this.#name('the name of a field');
      const { text: field, position } = name;
      if (!optional && this.#accept('(')) node = call(field, [node, ...this.#arguments()], name, true);
      else node = { kind: 'select', mode: optional ? 'optional' : 'plain', operand: node, field, position, type: DYN };
    }
    return node;
  }

  #name(what: string): Token {
    const token = this.#peek();
    if (token.kind !== 'name' || CONSTANTS.has(token.text)) throw this.#expected(what);
    this.#next++;
    return token;
  }

  #arguments(): Node[] {
    const args: Node[] = [];
    if (this.#accept(')')) return args;
    do args.push(this.#expression());
    while (this.#accept(','));
    this.#expect(')');
    return args;
  }

  #primary(): Node {
    const { position } = this.#peek();
    const constant = this.#literal();
    if (constant !== undefined) return { kind: 'literal', constant, position, type: DYN };
    if (this.#accept('[')) return { kind: 'list', entries: this.#entries(']'), position, type: DYN };
    if (this.#accept('{')) return { kind: 'map', entries: this.#entries('}'), position, type: DYN };
    if (this.#accept('(')) {
      const inner = this.#expression();
      this.#expect(')');
      return inner;
    }
    this.#accept('.');
    const name = this.#name('a value');
    if (RESERVED_WORDS.includes(name.text)) throw new CompileError(`"${name.text}" is a reserved word`, position);
    if (this.#accept('(')) return call(name.text, this.#arguments(), name);
    return { kind: 'identifier', name: name.text, position, type: DYN };
  }

  #literal(): Value | undefined {
    const negative = this.#atNegativeNumber();
    if (negative) this.#next++;
    const token = this.#peek();
    let value = CONSTANTS.get(token.text);
    if (token.kind === 'string') value = unquote(token);
    if (token.kind === 'integer' || token.kind === 'double') value = numberOf(token, negative);
    if (value !== undefined) this.#next++;
    return value;
  }

  #entries(closing: ']' | '}'): Entry[] {
    const entries: Entry[] = [];
    while (this.#peek().text !== closing) {
      const optional = this.#accept('?') !== undefined;
      const key = closing === '}' ? this.#expression() : undefined;
      if (key) this.#expect(':');
      entries.push({ key, value: this.#expression(), optional });
      if (!this.#accept(',')) break;
    }
    this.#expect(closing);
    return entries;
  }
}
