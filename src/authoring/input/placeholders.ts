import { YamlError } from '../../yaml/index.js';
import type { Environment } from './environment.js';
import { expand, OPERATOR } from './expansions.js';
import { MAX_FILE_BYTES } from './files.js';

const MAX_NESTING = 20;
const OPENING = `\\$\\{(?:\\s*(\\w+)\\s*(?=\\})|#(\\w+)(?=\\})|(\\w+)(${OPERATOR.source}))`;

/** The first text that looks like one of clusterctl's placeholders. */
export const placeholderIn = (text: string): string | undefined => /\$\{\s*\w+[^{}\n]{0,80}\}?/.exec(text)?.[0];

export interface FilledText {
  text: string;
  /** For each line, counted from 0, the line of the file that it came from, counted from 1. */
  lines: number[];
}

class Filler {
  readonly missing = new Map<string, number>();
  readonly #mentioned = new Set<string>();
  readonly #opening = new RegExp(OPENING, 'y');
  readonly #lines = [1];
  #line = 1;
  #at = 0;

  constructor(
    readonly source: string,
    readonly environment: Environment,
  ) {}

  fill(): FilledText {
    let text = '';
    while (this.#at < this.source.length) {
      text += this.#until(/\n|\$[${]/g);
      if (this.#take('$$')) text += '$';
      else if (this.#take('\n')) {
        text += '\n';
        this.#lines.push(++this.#line);
      } else if (this.#at < this.source.length) {
        const value = this.#placeholder(0);
        for (const _break of value.matchAll(/\n/g)) this.#lines.push(this.#line);
        text += value;
      }
      if (text.length > MAX_FILE_BYTES) throw new YamlError('the placeholders expand to too much text', this.#line);
    }
    return { text, lines: this.#lines };
  }

  #take(text: string): boolean {
    const found = this.source.startsWith(text, this.#at);
    if (found) this.#at += text.length;
    return found;
  }

  #until(stop: RegExp): string {
    stop.lastIndex = this.#at;
    const start = this.#at;
    this.#at = stop.exec(this.source)?.index ?? this.source.length;
    return this.source.slice(start, this.#at);
  }

  #placeholder(depth: number): string {
    const line = this.#line;
    this.#opening.lastIndex = this.#at;
    const [opening, plain, counted, operated, operator] = this.#opening.exec(this.source) ?? [];
    if (!opening) throw new YamlError('"${" starts no placeholder; write "$${" to keep it', line);
    if (depth > MAX_NESTING) throw new YamlError(`placeholders are nested more than ${MAX_NESTING} deep`, line);
    this.#at += opening.length;
    const name = (plain ?? counted ?? operated) as string;
    // As in clusterctl, a variable's first use decides whether it may be unset.
    const isOptional = this.#mentioned.has(name) || (operator !== undefined && !/^[,^]/.test(operator));
    this.#mentioned.add(name);
    let argument = '';
    while (!this.#take('}')) {
      if (this.#at >= this.source.length) throw new YamlError(`the placeholder of ${name} has no closing brace`, line);
      const isNested = this.source.startsWith('${', this.#at);
      const part = isNested ? this.#placeholder(depth + 1) : this.#until(/\}|\$\{/g);
      if (!isNested) this.#line += part.split('\n').length - 1;
      argument += part;
    }
    const value = this.environment.get(name) ?? '';
    if (!this.environment.has(name) && !isOptional) this.missing.set(name, line);
    if (counted) return String(Buffer.byteLength(value));
    return operator ? expand(value, operator, argument) : value;
  }
}

/** Fills in `${NAME}` and its variants as clusterctl does. `$$` stands for `$`. Throws YamlError. */
export function fillPlaceholders(source: string, environment: Environment): FilledText {
  const filler = new Filler(source, environment);
  const filled = filler.fill();
  const [line] = filler.missing.values();
  if (line === undefined) return filled;
  throw new YamlError(`no value is given for ${[...filler.missing.keys()].slice(0, 50).join(', ')}`, line);
}
