import type { Steps } from '../limits.js';
import { suggest } from '../problem.js';
import type { Call, Collection, Loop, Node, Select } from './ast.js';
import { CompileError } from './errors.js';
import { functions, ORDERED_KINDS } from './library/index.js';
import { macroNames } from './macros.js';
import { escapeName } from './names.js';
import { instantiate } from './overload.js';
import { fieldOf } from './shape.js';
import { BOOL, DYN, Inference, moreGeneral, sameType, showType, type Type, typeOf } from './types.js';
import { kindOf } from './values.js';

type Scope = ReadonlyMap<string, Type>;

/** The types that an expression can name, as in `type(self) == string`. */
const NAMED_TYPES: ReadonlyMap<string, Type> = new Map([
  ...['bool', 'int', 'uint', 'double', 'string', 'bytes', 'type'].map((name) => [name, typeOf(name)] as const),
  ['list', typeOf('list', DYN)],
  ['map', typeOf('map', DYN, DYN)],
  ['null_type', typeOf('null')],
  ['optional_type', typeOf('optional', DYN)],
  ['google.protobuf.Duration', typeOf('duration')],
  ['google.protobuf.Timestamp', typeOf('timestamp')],
  ['net.IP', typeOf('IP')],
  ['net.CIDR', typeOf('CIDR')],
]);

/**
 * Gives every node its type and every call its overloads. Returns the variables of `scope` that are used.
 * @throws CompileError, LimitError
 */
export function check(root: Node, scope: Scope, steps: Steps): Set<string> {
  const checker = new Checker(scope, steps);
  checker.visit(root, new Map());
  for (const node of checker.visited) node.type = checker.inference.resolve(node.type, DYN);
  return checker.used;
}

function dottedName(node: Node | undefined): string | undefined {
  if (node?.kind === 'identifier') return node.name;
  const prefix = node?.kind === 'select' && node.mode === 'plain' ? dottedName(node.operand) : undefined;
  return prefix && `${prefix}.${(node as Select).field}`;
}

const isUnknown = ({ kind }: Type): boolean => kind === 'dyn' || kind === 'variable';

class Checker {
  readonly inference: Inference;
  readonly visited: Node[] = [];
  readonly used = new Set<string>();
  readonly #globals: Scope;

  constructor(globals: Scope, steps: Steps) {
    this.inference = new Inference(steps);
    this.#globals = globals;
  }

  visit(node: Node, locals: Scope): Type {
    node.type = this.inference.resolve(this.#namedType(node, locals) ?? this.#typeOf(node, locals));
    this.visited.push(node);
    return node.type;
  }

  #namedType(node: Node, locals: Scope): Type | undefined {
    const name = dottedName(node) ?? '';
    const type = locals.has(name) ? undefined : NAMED_TYPES.get(name);
    if (type) node.constant = { kind: 'type', value: type.kind };
    return type && typeOf('type', type);
  }

  #typeOf(node: Node, locals: Scope): Type {
    switch (node.kind) {
      case 'literal':
        return typeOf(kindOf(node.constant));
      case 'identifier': {
        if (!locals.has(node.name)) this.used.add(node.name);
        const type = locals.get(node.name) ?? this.#globals.get(node.name);
        if (type) return type;
        const hint = suggest(node.name, [...locals.keys(), ...this.#globals.keys()]);
        throw new CompileError(`"${node.name}" is not defined${hint}`, node.position);
      }
      case 'select':
        return this.#select(node, locals);
      case 'call':
        return this.#call(node, locals);
      case 'loop':
        return this.#loop(node, locals);
      case 'list':
      case 'map':
        return this.#collection(node, locals);
      default:
        for (const term of node.terms) this.#expect(term, BOOL, locals);
        return BOOL;
    }
  }

  /** Only the kind matters: the parameters of `expected` stand in where those of the node are not known. */
  #expect(node: Node, expected: Type, locals: Scope): Type {
    const actual = this.visit(node, locals);
    if (actual.kind === expected.kind) return actual;
    if (this.inference.fits([actual], [expected])) return expected;
    throw new CompileError(`expected ${showType(expected)}, but this is ${showType(actual)}`, node.position);
  }

  /** The type inside an optional. */
  #unwrap(node: Node, locals: Scope): Type {
    return this.#expect(node, typeOf('optional', DYN), locals).params[0] ?? DYN;
  }

  #select({ operand, field, mode, position }: Select, locals: Scope): Type {
    const outer = this.visit(operand, locals);
    const target = outer.kind === 'optional' ? (outer.params[0] ?? DYN) : outer;
    if (target.kind === 'variable') this.inference.fits([DYN], [target]);
    const type = isUnknown(target)
      ? DYN
      : target.kind === 'map'
        ? target.params[1]
        : fieldOf(target.shape, field)?.shape.type;
    if (type === undefined) {
      const names = [...(target.shape?.fields?.keys() ?? [])];
      const escaped = names.find((name) => name.startsWith(`${escapeName(field)}__`));
      const hint = escaped ? ` (did you mean "${escaped}"?)` : suggest(field, names);
      throw new CompileError(`this ${showType(target)} has no field "${field}"${hint}`, position);
    }
    if (mode === 'test') return BOOL;
    return mode === 'optional' || outer.kind === 'optional' ? typeOf('optional', type) : type;
  }

  #call(node: Call, locals: Scope): Type {
    const qualified = `${dottedName(node.args[0])}.${node.name}`;
    if (node.isMethod && functions().has(qualified)) {
      Object.assign(node, { name: qualified, isMethod: false, args: node.args.slice(1) });
    }
    const args = node.args.map((arg) => this.visit(arg, locals));
    let result: Type | undefined;
    for (const overload of functions().get(node.name) ?? []) {
      if (overload.isMethod !== node.isMethod) continue;
      const [declared, ...params] = instantiate(overload);
      if (!this.inference.fits(args, params)) continue;
      node.overloads.push(overload);
      const type = this.inference.resolve(declared);
      result = result === undefined || sameType(result, type) ? type : DYN;
    }
    if (result) return result;
    throw new CompileError(describeMismatch(node, args), node.position);
  }

  #collection({ kind, entries }: Collection, locals: Scope): Type {
    const join = (types: Type[]): Type =>
      types.length === 0
        ? typeOf('variable')
        : types.reduce((a, b) => (this.inference.fits([a], [b]) ? moreGeneral(a, b) : DYN));
    const keys = entries.flatMap(({ key }) => (key ? this.visit(key, locals) : []));
    const values = entries.map(({ value, optional }) =>
      optional ? this.#unwrap(value, locals) : this.visit(value, locals),
    );
    return kind === 'list' ? typeOf(kind, join(values)) : typeOf(kind, join(keys), join(values));
  }

  /** The types of a loop's variables. */
  #elements({ macro, range, variables }: Loop, locals: Scope): readonly Type[] {
    if (macro === 'optMap' || macro === 'optFlatMap') return [this.#unwrap(range, locals)];
    const type = macro === 'sortBy' ? this.#expect(range, typeOf('list', DYN), locals) : this.visit(range, locals);
    if (type.kind === 'map') return type.params;
    if (type.kind === 'list') return variables.length === 2 ? [typeOf('int'), ...type.params] : type.params;
    if (isUnknown(type) && this.inference.fits([DYN], [type])) return [DYN, DYN];
    throw new CompileError(`expected a list or a map, but this is ${showType(type)}`, range.position);
  }

  #loop(node: Loop, outer: Scope): Type {
    const elements = this.#elements(node, outer);
    const [first = DYN] = elements;
    const locals = new Map([...outer, ...node.variables.map((name, at) => [name, elements[at] ?? DYN] as const)]);
    if (node.condition) this.#expect(node.condition, BOOL, locals);
    switch (node.macro) {
      case 'map':
        return typeOf('list', this.visit(node.body, locals));
      case 'transformMap':
        return typeOf('map', first, this.visit(node.body, locals));
      case 'transformMapEntry':
        return this.#expect(node.body, typeOf('map', DYN, DYN), locals);
      case 'optMap':
        return typeOf('optional', this.visit(node.body, locals));
      case 'optFlatMap':
        return typeOf('optional', this.#unwrap(node.body, locals));
      case 'sortBy': {
        const key = this.visit(node.body, locals);
        if (isUnknown(key) || ORDERED_KINDS.includes(key.kind)) return typeOf('list', first);
        throw new CompileError(`cannot sort by ${showType(key)}`, node.body.position);
      }
      default:
        this.#expect(node.body, BOOL, locals);
        return BOOL;
    }
  }
}

function describeMismatch({ name, isMethod }: Call, args: Type[]): string {
  const types = args.slice(0, 8).map((type) => showType(type));
  if (!/^\w/.test(name) || name === 'in') return `the operator ${name} does not apply to ${types.join(' and ')}`;
  if (macroNames().includes(name)) return `${name}() has the wrong number of arguments`;
  if (!functions().has(name))
    return `there is no function "${name}"${suggest(name, [...functions().keys(), ...macroNames()])}`;
  return `there is no function ${isMethod ? `${types.shift()}.` : ''}${name}(${types.join(', ')})`;
}
