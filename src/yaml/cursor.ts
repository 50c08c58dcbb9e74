import { YamlError } from './error.js';

/** YAML 1.1 also ends lines at NEL, LS and PS. */
function isBreak(code: number): boolean {
  return code === 10 || code === 13 || code === 0x85 || code === 0x2028 || code === 0x2029;
}

/** A position in YAML text. */
export class Cursor {
  offset = 0;
  line = 1;
  #lineStart = 0;

  constructor(readonly text: string) {}

  get column(): number {
    return this.offset - this.#lineStart;
  }

  get atEnd(): boolean {
    return this.offset >= this.text.length;
  }

  /** The empty string past the end. */
  char(ahead = 0): string {
    return this.text.charAt(this.offset + ahead);
  }

  atBlank(): boolean {
    const code = this.text.charCodeAt(this.offset);
    return code === 32 || code === 9;
  }

  atBreak(ahead = 0): boolean {
    return isBreak(this.text.charCodeAt(this.offset + ahead));
  }

  /** At a blank, a line break or the end. */
  atGap(ahead = 0): boolean {
    const code = this.text.charCodeAt(this.offset + ahead);
    return !(code > 32) || isBreak(code);
  }

  atDocumentMarker(): boolean {
    if (this.column !== 0) return false;
    return (this.text.startsWith('---', this.offset) || this.text.startsWith('...', this.offset)) && this.atGap(3);
  }

  /** Consumes one line break, if there is one, and returns it as a scalar would hold it. */
  takeBreak(): string {
    if (!this.atBreak()) return '';
    const char = this.char();
    this.offset += char === '\r' && this.char(1) === '\n' ? 2 : 1;
    this.line++;
    this.#lineStart = this.offset;
    return char >= '\u2028' ? char : '\n';
  }

  takeRestOfLine(): string {
    const start = this.offset;
    while (!this.atEnd && !this.atBreak()) this.offset++;
    return this.text.slice(start, this.offset);
  }

  /** Consumes what a sticky pattern matches here. The pattern must not match a line break. */
  take(pattern: RegExp): RegExpExecArray | null {
    pattern.lastIndex = this.offset;
    const match = pattern.exec(this.text);
    if (match) this.offset += match[0].length;
    return match;
  }

  /** Consumes the end of a line on which only a comment may follow. */
  finishLine(after: string): void {
    while (this.atBlank()) this.offset++;
    if (this.char() === '#') this.takeRestOfLine();
    if (!this.takeBreak() && !this.atEnd) this.fail(`only a comment may follow ${after}`);
  }

  fail(reason: string, line = this.line): never {
    throw new YamlError(reason, line);
  }
}
