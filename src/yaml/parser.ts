import { Cursor } from './cursor.js';
import { YamlError } from './error.js';
import { MAX_DEPTH, MAX_TEXT_LENGTH } from './limits.js';
import { type TokenKind, Tokens } from './tokens.js';

export const STANDARD_TAG = 'tag:yaml.org,2002:';

export interface ScalarNode {
  readonly kind: 'scalar';
  readonly line: number;
  readonly text: string;
  /** Empty when the text decides the type. */
  readonly tag: string;
}

export type YamlNode =
  | ScalarNode
  | { readonly kind: 'sequence'; readonly line: number; readonly items: YamlNode[] }
  | { readonly kind: 'mapping'; readonly line: number; readonly pairs: [YamlNode, YamlNode][] }
  | { readonly kind: 'alias'; readonly line: number; readonly target: YamlNode };

/** Where a node stands: a block mapping's values may be lists that are not indented. */
type Place = 'flow' | 'block' | 'pair';

const UNPRINTABLE = /[^\t\n\r\x20-\x7e\x85\xa0-\ud7ff\ue000-\ufffd\u{10000}-\u{10ffff}]/u;
const AFTER_DOCUMENT: readonly TokenKind[] = ['directive', '---', '...', 'end'];
const AFTER_PAIR_PART: readonly TokenKind[] = ['?', ':', 'dedent'];

function checkCharacters(text: string): void {
  if (text.length > MAX_TEXT_LENGTH) throw new YamlError(`the text is longer than ${MAX_TEXT_LENGTH} characters`, 1);
  const at = text.search(UNPRINTABLE);
  if (at === -1) return;
  throw new YamlError('the text has a control character or is not valid UTF-8', text.slice(0, at).split('\n').length);
}

/** Reads the documents of a text, one at a time, into trees of nodes. */
export class Parser {
  readonly #tokens: Tokens;
  /** Null while the anchored node is still being read. */
  readonly #anchors = new Map<string, { node: YamlNode | null }>();
  readonly #tagPrefixes = new Map<string, string>();
  #depth = 0;

  constructor(text: string, jsonEscapes = false) {
    checkCharacters(text);
    this.#tokens = new Tokens(new Cursor(text.replace(/^\ufeff/, '')), jsonEscapes);
  }

  /** The next document; undefined when there is none. */
  document(): YamlNode | undefined {
    this.#anchors.clear();
    this.#tagPrefixes.clear();
    if (this.#at('end')) return undefined;
    const explicit = this.#at('directive') || this.#at('---');
    if (explicit) this.#prologue();
    const root = this.#nodeUnless(explicit ? AFTER_DOCUMENT : [], 'block');
    this.#tokens.peek();
    return root;
  }

  /** Refuses anything between a document and the next marker. */
  finishDocument(): void {
    if (!AFTER_DOCUMENT.includes(this.#tokens.peek().kind)) {
      this.#fail('text follows the end of the document; check the indentation, or add "---"');
    }
    while (this.#accept('...'));
  }

  #at(kind: TokenKind): boolean {
    return this.#tokens.peek().kind === kind;
  }

  #accept(kind: TokenKind): boolean {
    return this.#at(kind) && Boolean(this.#tokens.take());
  }

  #fail(reason: string, line = this.#tokens.peek().line): never {
    throw new YamlError(reason, line);
  }

  #prologue(): void {
    while (this.#at('directive')) {
      const [name = '', argument = '', prefix = ''] = this.#tokens.take().text.split(/[ \t]+/);
      if (name === '%YAML' && !/^0?1\.0?1$/.test(argument)) this.#fail('only YAML 1.1 is supported');
      const key = name === '%YAML' ? name : argument;
      if (this.#tagPrefixes.has(key)) this.#fail('a directive is repeated');
      this.#tagPrefixes.set(key, prefix);
    }
    if (!this.#accept('---')) this.#fail('a directive is not followed by "---"');
  }

  #expandTag(written: string): string {
    const handle = /^![\w-]*!/.exec(written)?.[0] ?? '!';
    if (written === '!') return written;
    if (written === handle) this.#fail('a tag has no name');
    const prefix = this.#tagPrefixes.get(handle) ?? { '!': '!', '!!': STANDARD_TAG }[handle];
    if (prefix === undefined) this.#fail('a tag uses a handle that no directive declares');
    try {
      return decodeURIComponent(written[1] === '<' ? written.slice(2, -1) : prefix + written.slice(handle.length));
    } catch {
      return this.#fail('a tag is not valid UTF-8');
    }
  }

  #empty(tag = ''): ScalarNode {
    return { kind: 'scalar', line: this.#tokens.peek().line, text: '', tag };
  }

  #nodeUnless(closers: readonly TokenKind[], place: Place): YamlNode {
    return closers.includes(this.#tokens.peek().kind) ? this.#empty() : this.#node(place);
  }

  #node(place: Place): YamlNode {
    if (this.#at('alias')) return this.#alias();
    if (++this.#depth > MAX_DEPTH) this.#fail(`values are nested more than ${MAX_DEPTH} deep`);
    let anchor: { node: YamlNode | null } | undefined;
    let tag = '';
    for (;;) {
      if (!tag && this.#at('tag')) {
        tag = this.#expandTag(this.#tokens.take().text);
      } else if (!anchor && this.#at('anchor')) {
        anchor = { node: null };
        this.#anchors.set(this.#tokens.take().text, anchor);
      } else break;
    }
    const node = this.#content(place, tag) ?? (anchor || tag ? this.#empty(tag) : this.#fail('a value is missing'));
    if (anchor) anchor.node = node;
    this.#depth--;
    return node;
  }

  #alias(): YamlNode {
    const { text, line } = this.#tokens.take();
    const anchor = this.#anchors.get(text) ?? this.#fail('an alias names no anchor above it', line);
    return { kind: 'alias', line, target: anchor.node ?? this.#fail('an anchored value contains itself', line) };
  }

  #content(place: Place, tag: string): YamlNode | undefined {
    const { kind, line, text } = this.#tokens.peek();
    if (kind === '-' && place === 'pair')
      return { kind: 'sequence', line, items: this.#items(['-', ...AFTER_PAIR_PART]) };
    if (this.#accept('plain')) return { kind: 'scalar', line, text, tag };
    if (this.#accept('string')) return { kind: 'scalar', line, text, tag: tag || `${STANDARD_TAG}str` };
    if (this.#accept('[')) return { kind: 'sequence', line, items: this.#separated(']', line, () => this.#flowItem()) };
    if (this.#accept('{'))
      return { kind: 'mapping', line, pairs: this.#separated('}', line, () => this.#flowPair('}')) };
    if (place === 'flow') return undefined;
    if (this.#accept('mapping')) return { kind: 'mapping', line, pairs: this.#blockPairs() };
    if (!this.#accept('sequence')) return undefined;
    const items = this.#items(['-', 'dedent']);
    if (!this.#accept('dedent')) this.#fail('expected the "-" of a list item; check the indentation');
    return { kind: 'sequence', line, items };
  }

  #items(closers: readonly TokenKind[]): YamlNode[] {
    const items: YamlNode[] = [];
    while (this.#accept('-')) items.push(this.#nodeUnless(closers, 'block'));
    return items;
  }

  #blockPairs(): [YamlNode, YamlNode][] {
    const pairs: [YamlNode, YamlNode][] = [];
    while (this.#accept('?')) {
      const key = this.#nodeUnless(AFTER_PAIR_PART, 'pair');
      pairs.push([key, this.#accept(':') ? this.#nodeUnless(AFTER_PAIR_PART, 'pair') : this.#empty()]);
    }
    if (!this.#accept('dedent')) this.#fail('expected a key; check the indentation and the quotes');
    return pairs;
  }

  #separated<T>(closer: ']' | '}', line: number, read: () => T): T[] {
    const members: T[] = [];
    while (!this.#accept(closer)) {
      members.push(read());
      if (!this.#at(closer) && !this.#accept(','))
        this.#fail(`expected "," or the "${closer}" that closes line ${line}`);
    }
    return members;
  }

  #flowItem(): YamlNode {
    if (!this.#at('?')) return this.#node('flow');
    return { kind: 'mapping', line: this.#tokens.peek().line, pairs: [this.#flowPair(']')] };
  }

  #flowPair(closer: ']' | '}'): [YamlNode, YamlNode] {
    if (!this.#accept('?')) return [this.#node('flow'), this.#empty()];
    const key = this.#nodeUnless([':', ',', closer], 'flow');
    return [key, this.#accept(':') ? this.#nodeUnless([',', closer], 'flow') : this.#empty()];
  }
}
