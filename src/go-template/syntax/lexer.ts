import { TemplateError } from '../error.js';
import { toBytes } from '../go/utf8.js';
import type { Literal } from './ast.js';
import { readCharacter, readComplex, readNumber, readString } from './literals.js';

export type TokenKind =
  'text' | '{{' | '}}' | '(' | ')' | '|' | ',' | '=' | ':=' | '.' | 'field' | 'variable' | 'word' | 'literal' | 'end';

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  readonly line: number;
  /** White space comes before it: `.a .b` is two operands and `.a.b` is one. */
  readonly spaced: boolean;
  readonly literal?: Literal;
}

const BLANK = ' \t\r\n';
const OPEN = /\{\{(?:-[ \t\r\n])?/y;
const CLOSE = /[ \t\r\n]-\}\}[ \t\r\n]*|\}\}/y;
const SPACES = /(?:[ \t\r\n](?!-\}\}))+/y;
const PUNCTUATION = /:=|[()|,=]/y;
const NAME = /[.$]?[\p{L}\p{Nd}_]*/uy;
const AFTER_NAME = /[ \t\r\n.,|:()]|\}\}|$/y;
const QUOTED = /"(?:[^"\\\n]|\\[^\n])*"|'(?:[^'\\\n]|\\[^\n])*'|`[^`]*`/y;
const NUMBER_START = /[-+\d]|\.\d/y;
const NUMBER =
  /[-+]?(?:0x[\da-f_]*(?:\.[\da-f_]*)?(?:p[-+]?[\d_]*)?|0[ob][\d_]*\.?|[\d_]*(?:\.[\d_]*)?(?:e[-+]?[\d_]*)?)[\p{L}\p{Nd}_]*/iuy;

class Lexer {
  readonly tokens: Token[] = [];
  #at = 0;
  #line = 1;
  #spaced = false;

  constructor(readonly source: string) {}

  run(): void {
    while (this.#at < this.source.length) {
      this.#text();
      if (!this.#take(OPEN)) break;
      if (this.source.startsWith('/*', this.#at)) this.#comment();
      else this.#action();
    }
    this.#emit('end', '');
  }

  #fail(reason: string, line = this.#line): never {
    throw new TemplateError('parse', line, reason);
  }

  #advance(length: number): string {
    const text = this.source.slice(this.#at, this.#at + length);
    this.#at += length;
    for (let at = text.indexOf('\n'); at !== -1; at = text.indexOf('\n', at + 1)) this.#line++;
    return text;
  }

  #peek(pattern: RegExp, at = this.#at): string | undefined {
    pattern.lastIndex = at;
    return pattern.exec(this.source)?.[0];
  }

  #take(pattern: RegExp): string {
    return this.#advance(this.#peek(pattern)?.length ?? 0);
  }

  #emit(kind: TokenKind, text: string, literal?: Literal): void {
    this.tokens.push({ kind, text, line: this.#line, spaced: this.#spaced, literal });
  }

  #text(): void {
    const open = this.source.indexOf('{{', this.#at);
    const text = this.#advance((open === -1 ? this.source.length : open) - this.#at);
    let end = text.length;
    if (this.#peek(OPEN)?.includes('-')) while (end > 0 && BLANK.includes(text.charAt(end - 1))) end--;
    if (end > 0) this.#emit('text', toBytes(text.slice(0, end)));
  }

  #comment(): void {
    const close = this.source.indexOf('*/', this.#at + 2);
    if (close === -1) this.#fail('a comment is not closed');
    this.#advance(close + 2 - this.#at);
    if (!this.#take(CLOSE)) this.#fail('a comment must end with "*/}}" or "*/ -}}"');
  }

  #action(): void {
    const line = this.#line;
    this.#emit('{{', '{{');
    for (;;) {
      this.#spaced = this.#take(SPACES) !== '';
      if (this.#at >= this.source.length) this.#fail('"{{" is not closed', line);
      if (this.#peek(CLOSE)) break;
      const punctuation = this.#take(PUNCTUATION);
      if (punctuation) this.#emit(punctuation as TokenKind, punctuation);
      else if ('"\'`'.includes(this.source.charAt(this.#at))) this.#quoted();
      else if (this.#peek(NUMBER_START)) this.#number();
      else this.#name();
    }
    this.#emit('}}', '}}');
    this.#take(CLOSE);
  }

  #quoted(): void {
    const text = this.#take(QUOTED) || this.#fail('a quotation is not closed');
    if (text[0] === "'") {
      this.#emit('literal', text, readCharacter(text) ?? this.#fail('single quotes hold exactly one character'));
    } else {
      const value = readString(text) ?? this.#fail('a string has an invalid escape sequence');
      this.#emit('literal', text, { kind: 'literal', value });
    }
  }

  #number(): void {
    const first = this.#take(NUMBER);
    const second = this.#peek(/[-+]/y) ? this.#take(NUMBER) : '';
    const text = first + second;
    const literal = /^[-+]?[\d.]/.test(first) && (second ? readComplex(first, second) : readNumber(first));
    this.#emit('literal', text, literal || this.#fail(`"${text.slice(0, 40)}" is not a valid number`));
  }

  #name(): void {
    const text = this.#take(NAME);
    if (text === '' || this.#peek(AFTER_NAME) === undefined) {
      const char = String.fromCodePoint(this.source.codePointAt(this.#at) as number);
      const hint = char === '-' && text[0] === '.' ? '; read such a key with "index"' : '';
      this.#fail(`unexpected character ${JSON.stringify(char)}${hint}`);
    }
    if (text === 'true' || text === 'false') this.#emit('literal', text, { kind: 'literal', value: text === 'true' });
    else if (text[0] === '.') this.#emit(text === '.' ? '.' : 'field', text);
    else this.#emit(text[0] === '$' ? 'variable' : 'word', text);
  }
}

/** The last token is `end`. Comments and trimmed white space are left out. */
export function tokenize(source: string): Token[] {
  const lexer = new Lexer(source);
  lexer.run();
  return lexer.tokens;
}
