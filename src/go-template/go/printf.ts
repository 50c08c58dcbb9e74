import { checkBytes } from '../limits.js';
import { integerOf, isNil, typeName, type Value } from '../runtime/values.js';
import { formatValue, show } from './format.js';
import type { Directive } from './format-scalars.js';
import { type Bytes, splitRunes, toText } from './utf8.js';

const FLAGS = { '#': 'sharp', '0': 'zero', '+': 'plus', '-': 'minus', ' ': 'space' } as const;
/** Go gives up on widths and precisions beyond this. */
const MAX_NUMBER = 1_000_000;

/** One run over a format. As in Go, mistakes are not errors: they are printed as `%!…`. */
class Printer {
  #output = '';
  #at = 0;
  #next = 0;
  #reordered = false;
  #badIndex = false;

  constructor(
    readonly format: Bytes,
    readonly values: readonly Value[],
  ) {}

  print(): Bytes {
    while (this.#at < this.format.length) {
      const percent = this.format.indexOf('%', this.#at);
      this.#output += this.format.slice(this.#at, percent === -1 ? undefined : percent);
      if (percent === -1) break;
      this.#at = percent + 1;
      const text = this.#directive();
      this.#output += text;
      checkBytes(this.#output.length);
    }
    if (this.#reordered || this.#next >= this.values.length) return this.#output;
    const extra = this.values
      .slice(this.#next)
      .map((value) => (isNil(value) ? '' : `${typeName(value)}=`) + show(value));
    return `${this.#output}%!(EXTRA ${extra.join(', ')})`;
  }

  #accept(char: string): boolean {
    if (this.format[this.#at] !== char) return false;
    this.#at++;
    return true;
  }

  #number(): number | undefined {
    let value: number | undefined;
    for (; /\d/.test(this.format.charAt(this.#at)); this.#at++) {
      if ((value ?? 0) > MAX_NUMBER) {
        this.#at = this.format.length;
        return undefined;
      }
      value = (value ?? 0) * 10 + Number(this.format[this.#at]);
    }
    return value;
  }

  /** Reads `[n]`; true if it is well formed. */
  #index(): boolean {
    if (!this.#accept('[')) return false;
    this.#reordered = true;
    const close = this.format.length - this.#at < 2 ? -1 : this.format.indexOf(']', this.#at);
    const digits = close === -1 ? '' : this.format.slice(this.#at, close);
    if (close !== -1) this.#at = close + 1;
    const position = /^\d+$/.test(digits) ? Number(digits) : Number.NaN;
    if (position >= 1 && position <= this.values.length) this.#next = position - 1;
    else this.#badIndex = true;
    return Math.floor(position / 10) <= MAX_NUMBER;
  }

  #starArgument(): number | undefined {
    if (this.#next >= this.values.length) return undefined;
    const value = Number(integerOf(this.values[this.#next++]));
    return Math.abs(value) <= MAX_NUMBER ? value : undefined;
  }

  /** This and `#precision` return whether an index came last. */
  #width(directive: Directive): boolean {
    const indexed = this.#index();
    if (!this.#accept('*')) {
      directive.width = this.#number();
      this.#badIndex ||= indexed && directive.width !== undefined;
      return indexed;
    }
    const width = this.#starArgument();
    if (width === undefined) this.#output += '%!(BADWIDTH)';
    else Object.assign(directive, { width: Math.abs(width) }, width < 0 && { minus: true, zero: false });
    return false;
  }

  #precision(directive: Directive): boolean {
    const indexed = this.#index();
    if (!this.#accept('*')) {
      directive.precision = this.#number() ?? 0;
      return indexed;
    }
    const precision = this.#starArgument() ?? -1;
    if (precision < 0) this.#output += '%!(BADPREC)';
    else directive.precision = precision;
    return false;
  }

  #directive(): Bytes {
    const directive: Directive = { verb: '' };
    this.#badIndex = false;
    for (; this.format.charAt(this.#at) in FLAGS; this.#at++) {
      directive[FLAGS[this.format[this.#at] as keyof typeof FLAGS]] = true;
    }
    let indexed = this.#width(directive);
    if (this.#at + 1 < this.format.length && this.#accept('.')) {
      this.#badIndex ||= indexed;
      indexed = this.#precision(directive);
    }
    if (!indexed) this.#index();
    const [rune] = splitRunes(this.format.slice(this.#at, this.#at + 4));
    if (rune === undefined) return '%!(NOVERB)';
    this.#at += rune.length;
    if (rune === '%') return rune;
    if (this.#badIndex) return `%!${rune}(BADINDEX)`;
    if (this.#next >= this.values.length) return `%!${rune}(MISSING)`;
    directive.verb = toText(rune);
    if (rune === 'v' || rune === 'w')
      Object.assign(directive, { goSyntax: directive.sharp, sharp: false, plus: false });
    return formatValue(this.values[this.#next++], directive);
  }
}

export function sprintf(format: Bytes, values: readonly Value[]): Bytes {
  return new Printer(format, values).print();
}
