import type { Cursor } from './cursor.js';
import { readBlock, readPlain, readQuoted } from './scalar-text.js';

export type TokenKind =
  | '['
  | ']'
  | '{'
  | '}'
  | ','
  | '-'
  | '?'
  | ':'
  | '---'
  | '...'
  | 'sequence'
  | 'mapping'
  | 'dedent'
  | 'directive'
  | 'anchor'
  | 'alias'
  | 'tag'
  | 'plain'
  | 'string'
  | 'end';

export interface Token {
  readonly kind: TokenKind;
  readonly text: string;
  readonly line: number;
}

/** A token that turns out to start a mapping key if a `:` follows on its line. */
interface Candidate {
  readonly index: number;
  readonly line: number;
  readonly column: number;
  readonly offset: number;
  /** It lines up with the keys or items above it, so it can be nothing else. */
  readonly required: boolean;
  open: boolean;
}

const MAX_KEY_LENGTH = 1024;
const ANCHOR = /[&*]([\w-]+)/y;
const URI = String.raw`(?:[\w;/?:@&=+$,.!~*'()[\]-]|%[\da-fA-F]{2})`;
const TAG = new RegExp(`!<${URI}+>|!${URI}*`, 'y');
const DIRECTIVE = new RegExp(String.raw`%(?:YAML[ \t]+\d{1,2}\.\d{1,2}|TAG[ \t]+!(?:[\w-]*!)?[ \t]+${URI}+(?!#))`, 'y');

/**
 * Turns indentation into explicit tokens and puts a `?` before every key. It reads no further than it must, because
 * Go accepts a first document whatever follows it.
 */
export class Tokens {
  readonly #cursor: Cursor;
  readonly #jsonEscapes: boolean;
  readonly #queue: Token[] = [];
  #taken = 0;
  readonly #indents: number[] = [];
  /** One for the block context and one for each open bracket. */
  readonly #candidates: (Candidate | undefined)[] = [undefined];
  /** Candidates by token index; such a token is held back until it is settled. */
  readonly #held = new Map<number, Candidate>();
  #keyMayStart = true;

  constructor(cursor: Cursor, jsonEscapes: boolean) {
    this.#cursor = cursor;
    this.#jsonEscapes = jsonEscapes;
  }

  peek(): Token {
    while (this.#queue.length === 0 || this.#isOpen(this.#held.get(this.#taken))) this.#scan();
    return this.#queue[0] as Token;
  }

  take(): Token {
    const token = this.peek();
    this.#held.delete(this.#taken++);
    this.#queue.shift();
    return token;
  }

  get #indent(): number {
    return this.#indents.at(-1) ?? -1;
  }

  get #inFlow(): boolean {
    return this.#candidates.length > 1;
  }

  #isOpen(candidate: Candidate | undefined): candidate is Candidate {
    if (!candidate?.open) return false;
    const { line, offset } = this.#cursor;
    if (candidate.line < line || candidate.offset + MAX_KEY_LENGTH < offset) this.#reject(candidate);
    return candidate.open;
  }

  #reject(candidate: Candidate | undefined): void {
    if (!candidate?.open) return;
    if (candidate.required) this.#cursor.fail('a key is not followed by ":"', candidate.line);
    candidate.open = false;
  }

  #candidateHere(open: boolean): Candidate {
    const { line, column, offset } = this.#cursor;
    const required = !this.#inFlow && column === this.#indent;
    return { index: this.#taken + this.#queue.length, line, column, offset, required, open };
  }

  #nominate(): void {
    if (!this.#keyMayStart) return;
    this.#reject(this.#candidates.at(-1));
    const candidate = this.#candidateHere(true);
    this.#candidates[this.#candidates.length - 1] = candidate;
    this.#held.set(candidate.index, candidate);
    this.#keyMayStart = false;
  }

  #emit(kind: TokenKind, text = '', line = this.#cursor.line): void {
    this.#queue.push({ kind, text, line });
  }

  /** Emits punctuation, which no key can span. */
  #punctuate(kind: TokenKind, width: number, keyMayFollow: boolean): void {
    this.#reject(this.#candidates.at(-1));
    this.#keyMayStart = keyMayFollow;
    this.#emit(kind);
    this.#cursor.offset += width;
  }

  #dedentTo(column: number): void {
    while (!this.#inFlow && this.#indent > column) {
      this.#indents.pop();
      this.#emit('dedent');
    }
  }

  #indentTo(column: number): boolean {
    if (this.#inFlow || column <= this.#indent) return false;
    this.#indents.push(column);
    return true;
  }

  #skipToToken(): void {
    const cursor = this.#cursor;
    for (;;) {
      const tabsAllowed = this.#inFlow || !this.#keyMayStart;
      while (tabsAllowed ? cursor.atBlank() : cursor.char() === ' ') cursor.offset++;
      if (cursor.char() === '#') cursor.takeRestOfLine();
      if (!cursor.takeBreak()) return;
      if (!this.#inFlow) this.#keyMayStart = true;
    }
  }

  #scan(): void {
    const cursor = this.#cursor;
    this.#skipToToken();
    this.#dedentTo(cursor.column);
    const { line } = cursor;
    const char = cursor.char();
    if (cursor.atEnd || cursor.atDocumentMarker() || (char === '%' && cursor.column === 0)) {
      this.#scanBoundary(char);
    } else if (char === ']' || char === '}') {
      this.#closeBracket(char);
    } else if (char === ',') {
      this.#punctuate(char, 1, true);
    } else if ((char === '-' || char === '?' || char === ':') && (cursor.atGap(1) || (this.#inFlow && char !== '-'))) {
      this.#scanIndicator(char);
    } else if ((char === '|' || char === '>') && !this.#inFlow) {
      this.#reject(this.#candidates.at(-1));
      this.#keyMayStart = true;
      this.#emit('string', readBlock(cursor, this.#indent), line);
    } else {
      this.#nominate();
      this.#scanContent(char, line);
    }
  }

  #scanBoundary(char: string): void {
    const cursor = this.#cursor;
    this.#dedentTo(-1);
    if (char === '%') {
      this.#reject(this.#candidates.at(-1));
      this.#keyMayStart = false;
      this.#emit('directive', (cursor.take(DIRECTIVE) ?? cursor.fail('a value cannot start with "%"; quote it'))[0]);
      cursor.finishLine('a directive');
    } else if (char === '') {
      for (const candidate of this.#candidates) this.#reject(candidate);
      this.#emit('end');
    } else {
      this.#punctuate(char === '-' ? '---' : '...', 3, false);
    }
  }

  #closeBracket(bracket: ']' | '}'): void {
    this.#punctuate(bracket, 1, false);
    if (!this.#inFlow) return;
    // Unless a key could have started inside it, Go does not wait to see if a collection is a key: `{}: x` is `{}`.
    this.#held.delete((this.#candidates.pop() as Candidate).index);
  }

  #scanIndicator(indicator: '-' | '?' | ':'): void {
    const cursor = this.#cursor;
    const key = this.#candidates.at(-1);
    if (indicator === ':' && this.#isOpen(key)) {
      const kinds: TokenKind[] = this.#indentTo(key.column) ? ['mapping', '?'] : ['?'];
      const at = key.index < this.#taken ? this.#queue.length : key.index - this.#taken;
      if (key.index < this.#taken) kinds.reverse();
      this.#queue.splice(at, 0, ...kinds.map((kind) => ({ kind, text: '', line: key.line })));
      key.open = false;
      this.#punctuate(':', 1, false);
      return;
    }
    if (!this.#inFlow && !this.#keyMayStart) {
      cursor.fail(`"${indicator} " is not allowed here; check the indentation, or quote the value`);
    }
    if (this.#indentTo(cursor.column)) this.#emit(indicator === '-' ? 'sequence' : 'mapping');
    this.#punctuate(indicator, 1, indicator === '-' || !this.#inFlow);
  }

  #scanContent(char: string, line: number): void {
    const cursor = this.#cursor;
    if (char === '[' || char === '{') {
      this.#candidates.push(this.#candidateHere(false));
      this.#punctuate(char, 1, true);
    } else if (char === '"' || char === "'") {
      this.#emit('string', readQuoted(cursor, this.#jsonEscapes), line);
    } else if (char === '&' || char === '*') {
      const name = cursor.take(ANCHOR)?.[1];
      if (!name || !(cursor.atGap() || '?:,]}%@`'.includes(cursor.char()))) {
        cursor.fail(`"${char}" is not followed by the name of an anchor; quote the value`);
      }
      this.#emit(char === '&' ? 'anchor' : 'alias', name);
    } else if (char === '!') {
      const tag = cursor.take(TAG)?.[0];
      if (!cursor.atGap()) cursor.fail('"!" is not followed by a tag; quote the value');
      this.#emit('tag', tag);
    } else if ('|>%@`\t'.includes(char)) {
      cursor.fail(char === '\t' ? 'a tab is used for indentation' : `a value cannot start with "${char}"; quote it`);
    } else {
      const { text, endLine } = readPlain(cursor, this.#indent, this.#inFlow);
      this.#keyMayStart = cursor.line > endLine;
      this.#emit('plain', text, line);
    }
  }
}
