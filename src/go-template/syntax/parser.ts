import { TemplateError } from '../error.js';
import { toText } from '../go/utf8.js';
import { MAX_NESTING, MAX_SOURCE_LENGTH, MAX_VARIABLES } from '../limits.js';
import {
  type Block,
  type Branch,
  type Command,
  type Definitions,
  MAIN,
  type Operand,
  type Pipeline,
  type Statement,
} from './ast.js';
import { type Token, type TokenKind, tokenize } from './lexer.js';

function isBlank(block: Block): boolean {
  return block.every((statement) => statement.kind === 'text' && !/\P{White_Space}/u.test(toText(statement.text)));
}

class Parser {
  readonly #definitions = new Map<string, Block>();
  #at = 0;
  #nesting = 0;
  #variables = ['$'];
  #loops = 0;

  constructor(
    readonly tokens: readonly Token[],
    readonly isFunction: (name: string) => boolean,
  ) {}

  parse(): Definitions {
    const main: Statement[] = [];
    while (!this.#accept('end')) {
      if (this.#acceptAction('define')) {
        const name = this.#templateName();
        this.#expect('}}');
        this.#definition(name);
      } else main.push(this.#statement());
    }
    this.#define(MAIN, main);
    return this.#definitions;
  }

  #peek(ahead = 0): Token {
    return this.tokens[Math.min(this.#at + ahead, this.tokens.length - 1)] as Token;
  }

  #accept(kind: TokenKind, text?: string): Token | undefined {
    const token = this.#peek();
    if (token.kind !== kind || (text !== undefined && token.text !== text)) return undefined;
    this.#at++;
    return token;
  }

  #atAction(keyword: string): boolean {
    return this.#peek().kind === '{{' && this.#peek(1).text === keyword;
  }

  #acceptAction(keyword: string): boolean {
    const found = this.#atAction(keyword);
    if (found) this.#at += 2;
    return found;
  }

  #fail(reason: string, line = this.#peek().line): never {
    throw new TemplateError('parse', line, reason);
  }

  #unexpected(): never {
    return this.#fail(`unexpected ${JSON.stringify(this.#peek().text.slice(0, 40))}`);
  }

  #expect(kind: TokenKind): Token {
    return this.#accept(kind) ?? this.#unexpected();
  }

  #nested<T>(read: () => T): T {
    if (++this.#nesting > MAX_NESTING) this.#fail(`the template is nested more than ${MAX_NESTING} deep`);
    const result = read();
    this.#nesting--;
    return result;
  }

  #define(name: string, block: Block): void {
    if (isBlank(this.#definitions.get(name) ?? [])) this.#definitions.set(name, block);
    else if (!isBlank(block)) this.#fail(`template ${JSON.stringify(toText(name))} is defined twice`);
  }

  #templateName(): string {
    const name = this.#peek().literal?.value;
    if (typeof name !== 'string') this.#fail('expected the name of a template, in quotes');
    this.#at++;
    return name;
  }

  #definition(name: string): void {
    const outer = [this.#variables, this.#loops] as const;
    [this.#variables, this.#loops] = [['$'], 0];
    this.#define(name, this.#finalBlock(this.#peek(-1).line));
    [this.#variables, this.#loops] = outer;
  }

  /** Statements up to an `else` or an `end`. */
  #block(line: number): Block {
    const statements: Statement[] = [];
    while (!this.#atAction('end') && !this.#atAction('else')) {
      if (this.#peek().kind === 'end') this.#fail('the action has no {{ end }}', line);
      statements.push(this.#nested(() => this.#statement()));
    }
    return statements;
  }

  #finalBlock(line: number): Block {
    const block = this.#block(line);
    if (!this.#acceptAction('end')) this.#fail('unexpected "else"');
    this.#expect('}}');
    return block;
  }

  #statement(): Statement {
    const token = this.#accept('text') ?? this.#expect('{{');
    if (token.kind === 'text') return { kind: 'text', text: token.text };
    const { text: keyword, line } = this.#peek();
    if (keyword === 'if' || keyword === 'with' || keyword === 'range') return this.#branch(keyword);
    if (keyword === 'break' || keyword === 'continue') {
      if (this.#loops === 0) this.#fail(`{{ ${keyword} }} is outside a range`);
      this.#at++;
      this.#expect('}}');
      return { kind: keyword };
    }
    if (keyword !== 'template' && keyword !== 'block') return this.#pipeline('}}');
    this.#at++;
    const name = this.#templateName();
    const pipeline = keyword === 'template' && this.#accept('}}') ? undefined : this.#pipeline('}}');
    if (keyword === 'block') this.#definition(name);
    return { kind: 'template', line, name, pipeline };
  }

  #branch(kind: Branch['kind']): Branch {
    const { line } = this.#expect('word');
    const visible = this.#variables.length;
    const pipeline = this.#pipeline('}}', kind === 'range');
    if (kind === 'range') this.#loops++;
    const body = this.#block(line);
    if (kind === 'range') this.#loops--;
    let otherwise: Block;
    if (!this.#acceptAction('else')) {
      otherwise = this.#finalBlock(line);
    } else if (kind !== 'range' && this.#peek().text === kind) {
      otherwise = [this.#nested(() => this.#branch(kind))];
    } else {
      this.#expect('}}');
      otherwise = this.#finalBlock(line);
    }
    this.#variables.length = visible;
    return { kind, pipeline, body, otherwise };
  }

  #declarations(isRange: boolean): Pick<Pipeline, 'variables' | 'assigns'> {
    const variables: string[] = [];
    const declares = (): boolean => this.#peek().kind === 'variable' && [':=', '=', ','].includes(this.#peek(1).kind);
    let assigns = false;
    while (declares()) {
      variables.push(this.#expect('variable').text);
      if (this.#accept(',')) {
        if (!isRange || variables.length > 1) this.#fail('only range declares two variables, and nothing more');
        if (this.#peek().kind !== 'variable') this.#unexpected();
        continue;
      }
      assigns = this.#peek().kind === '=';
      this.#at++;
      break;
    }
    this.#variables.push(...variables.filter((name) => !this.#variables.includes(name)));
    if (this.#variables.length > MAX_VARIABLES) this.#fail(`more than ${MAX_VARIABLES} variables are in scope`);
    return { variables, assigns };
  }

  #pipeline(closer: '}}' | ')', isRange = false): Pipeline {
    const { line } = this.#peek();
    const declarations = this.#declarations(isRange);
    const commands: Command[] = [];
    while (!this.#accept(closer)) {
      const command = this.#command();
      if (commands.length > 0 && ['literal', 'dot', 'nil'].includes(command.head.kind)) {
        this.#fail('only a function can follow "|"');
      }
      commands.push(command);
    }
    if (commands.length === 0) this.#fail('a value is missing', line);
    return { kind: 'pipeline', line, commands, ...declarations };
  }

  #command(): Command {
    const head = this.#operand();
    const args: Operand[] = [];
    while (!this.#accept('|') && this.#peek().kind !== '}}' && this.#peek().kind !== ')') {
      args.push(this.#peek().spaced ? this.#operand() : this.#unexpected());
    }
    return { head, args };
  }

  #operand(): Operand {
    const startsWithField = this.#peek().kind === 'field';
    const of: Operand = startsWithField ? { kind: 'dot' } : this.#term();
    const names = startsWithField ? [this.#expect('field').text.slice(1)] : [];
    if (!startsWithField && ['literal', 'dot', 'nil'].includes(of.kind)) return of;
    while (this.#peek().kind === 'field' && !this.#peek().spaced) names.push(this.#expect('field').text.slice(1));
    return names.length > 0 ? { kind: 'fields', of, names } : of;
  }

  #term(): Operand {
    const { text: name, literal, line } = this.#peek();
    if (literal && this.#accept('literal')) return literal;
    if (this.#accept('.')) return { kind: 'dot' };
    if (this.#accept('word', 'nil')) return { kind: 'nil' };
    if (this.#accept('(')) return this.#nested(() => this.#pipeline(')'));
    if (this.#accept('variable')) {
      if (!this.#variables.includes(name)) this.#fail(`variable ${name} is not defined`, line);
      return { kind: 'variable', name };
    }
    if (/^(?:block|break|continue|define|else|end|if|range|template|with)$/.test(name)) this.#unexpected();
    this.#expect('word');
    return this.isFunction(name) ? { kind: 'function', name } : this.#fail(`function "${name}" is not defined`, line);
  }
}

export function parse(source: string, isFunction: (name: string) => boolean): Definitions {
  if (source.length > MAX_SOURCE_LENGTH) {
    throw new TemplateError('parse', 1, `the template is longer than the limit of ${MAX_SOURCE_LENGTH} characters`);
  }
  return new Parser(tokenize(source), isFunction).parse();
}
