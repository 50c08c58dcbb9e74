import { BUILTINS } from './functions/builtins.js';
import { SPRIG } from './functions/sprig.js';
import { toText } from './go/utf8.js';
import { type Block, type Command, type Definitions, MAIN, type Operand, type Pipeline } from './syntax/ast.js';
import { parse } from './syntax/parser.js';

export interface TemplateUsage {
  /** Paths from the root of the data, such as `['builtin', 'cluster', 'name']`. They end at lists and computed keys. */
  readonly fields: readonly (readonly string[])[];
  /** The root itself is printed, ranged over or given to a function, so any field may be in use. */
  readonly usesWholeRoot: boolean;
  readonly functions: readonly string[];
  /** The functions called whose result changes from run to run. `keys` and `values` are sorted, so are not among them. */
  readonly nondeterministic: readonly string[];
}

const NONDETERMINISTIC = /^(?:ago|bcrypt|encryptAES|gen[A-Z]\w+|htpasswd|randInt|shuffle)$/;
/** These return one of their arguments. */
const CHOOSERS = ['and', 'or', 'default', 'coalesce', 'ternary'];
/** Beyond these the analysis gives up, and says that any field may be in use. */
const MAX_CALL_DEPTH = 8;
const MAX_ORIGINS = 32;
const MAX_VISITS = 200_000;

/** What is known of a value: the paths in the data that it may come from, and its text if it is a constant. */
interface Known {
  readonly origins: readonly (readonly string[])[];
  readonly text?: string;
}

const UNKNOWN: Known = { origins: [] };

interface Scope {
  readonly dot: Known;
  readonly variables: Map<string, { value: Known }>;
  readonly parent?: Scope;
}

function findVariable(scope: Scope | undefined, name: string): { value: Known } | undefined {
  return scope && (scope.variables.get(name) ?? findVariable(scope.parent, name));
}

class Inspector {
  readonly fields = new Map<string, readonly string[]>();
  usesWholeRoot = false;
  readonly #calls: string[] = [];
  #visits = 0;

  constructor(readonly definitions: Definitions) {}

  template(name: string, argument: Known): void {
    const isTooDeep = this.#calls.includes(name) || this.#calls.length > MAX_CALL_DEPTH;
    if (isTooDeep || this.#visits > MAX_VISITS) {
      this.#escape(argument);
      return;
    }
    this.#calls.push(name);
    this.#block(this.definitions.get(name) ?? [], { dot: argument, variables: new Map([['$', { value: argument }]]) });
    this.#calls.pop();
  }

  #escape({ origins }: Known): Known {
    this.usesWholeRoot ||= origins.some((path) => path.length === 0);
    return UNKNOWN;
  }

  #either(values: readonly Known[]): Known {
    const origins = [...new Set(values.flatMap((value) => value.origins))];
    return origins.length > MAX_ORIGINS ? this.#escape({ origins }) : { origins };
  }

  /** Follows keys for as long as they are constants. */
  #descend(from: Known, keys: readonly (string | undefined)[]): Known {
    const count = [...keys, undefined].indexOf(undefined);
    const origins = from.origins.map((path) => path.concat(keys.slice(0, count) as string[]));
    for (const path of origins) if (path.length > 0) this.fields.set(JSON.stringify(path), path);
    return count === keys.length && origins.every((path) => path.length < MAX_ORIGINS)
      ? { origins }
      : this.#escape({ origins });
  }

  #block(block: Block, outer: Scope, dot = outer.dot): void {
    const scope: Scope = { dot, variables: new Map(), parent: outer };
    for (const statement of block) {
      this.#visits++;
      if (statement.kind === 'pipeline') {
        const value = this.#pipeline(statement, scope);
        if (statement.variables.length === 0) this.#escape(value);
      } else if (statement.kind === 'template') {
        this.template(statement.name, statement.pipeline ? this.#pipeline(statement.pipeline, scope) : UNKNOWN);
      } else if ('body' in statement) {
        const inner: Scope = { dot, variables: new Map(), parent: scope };
        const isRange = statement.kind === 'range';
        const value = this.#pipeline(statement.pipeline, inner, isRange);
        this.#block(statement.body, inner, statement.kind === 'if' ? dot : value);
        this.#block(statement.otherwise, inner);
      }
    }
  }

  /** For a range, gives what is known of the items. */
  #pipeline({ commands, variables, assigns }: Pipeline, scope: Scope, isRange = false): Known {
    const piped = commands.reduce<Known[]>((before, command) => [this.#command(command, before, scope)], []);
    const value = isRange ? this.#escape(piped[0] as Known) : (piped[0] as Known);
    // A variable may be assigned again in a later turn of a loop: it is never a constant, and no place for the root.
    if (assigns) this.#escape(value);
    for (const name of variables) {
      const assigned = assigns ? findVariable(scope, name) : undefined;
      if (assigned) assigned.value = this.#either([assigned.value, value]);
      else scope.variables.set(name, { value: { origins: value.origins } });
    }
    return value;
  }

  #command({ head, args }: Command, piped: readonly Known[], scope: Scope): Known {
    this.#visits += 1 + args.length;
    const values = [...args.map((operand) => this.#operand(operand, scope)), ...piped];
    if (head.kind !== 'function') return this.#operand(head, scope);
    const texts = values.map(({ text }) => text);
    if (CHOOSERS.includes(head.name)) return this.#either(values);
    if (['index', 'get', 'hasKey'].includes(head.name)) {
      const member = this.#descend(values[0] ?? UNKNOWN, texts.slice(1));
      return head.name === 'hasKey' ? UNKNOWN : member;
    }
    if (head.name === 'dig')
      return this.#either([this.#descend(values.at(-1) ?? UNKNOWN, texts.slice(0, -2)), values.at(-2) ?? UNKNOWN]);
    for (const value of values) this.#escape(value);
    return UNKNOWN;
  }

  #operand(operand: Operand, scope: Scope): Known {
    switch (operand.kind) {
      case 'dot':
        return scope.dot;
      case 'variable':
        return findVariable(scope, operand.name)?.value ?? UNKNOWN;
      case 'fields':
        return this.#descend(this.#operand(operand.of, scope), operand.names);
      case 'pipeline':
        return this.#pipeline(operand, scope);
      case 'literal':
        return typeof operand.value === 'string' ? { origins: [], text: toText(operand.value) } : UNKNOWN;
      default:
        return UNKNOWN;
    }
  }
}

/** Finds what a patch template reads and calls, in every branch, without running it. Throws TemplateError. */
export function inspectTemplate(source: string): TemplateUsage {
  const called = new Set<string>();
  const definitions = parse(source, (name) => {
    called.add(name);
    return Object.hasOwn(SPRIG, name) || Object.hasOwn(BUILTINS, name);
  });
  const inspector = new Inspector(definitions);
  inspector.template(MAIN, { origins: [[]] });
  const functions = [...called].sort();
  return {
    fields: [...inspector.fields.values()],
    usesWholeRoot: inspector.usesWholeRoot,
    functions,
    nondeterministic: functions.filter((name) => NONDETERMINISTIC.test(name)),
  };
}
