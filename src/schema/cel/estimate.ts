import { countCharacters } from '../scalars.js';
import type { Call, Collection, Loop, Node, Select } from './ast.js';
import { type Extent, exactly, type Size, UNBOUNDED } from './overload.js';
import type { Shape } from './shape.js';
import type { Type } from './types.js';
import { extentOf } from './values.js';
import { COLLECTION_COST, LOOP_COSTS, sortCost } from './weights.js';

/** What is known of an expression before it runs. */
interface Facts {
  cost: number;
  size?: Size;
  /** Where in the schema the value lies; null if its path leaves the schema, absent if it has no path. */
  place?: Shape | null;
  /** For a list or map that the expression builds. */
  entries?: { key: Size; value: Size };
}

type Scope = ReadonlyMap<string, Facts>;

const UNKNOWN: Size = { min: 0, max: UNBOUNDED };
const MAP_KEY: Omit<Shape, 'type'> = { maxSize: 0, minBytes: 2 };
const FIXED_SIZE_KINDS = ['bool', 'int', 'uint', 'double', 'duration', 'timestamp'];

/**
 * The most that one evaluation can cost, by Kubernetes' reckoning, quirks included: a class that passes here must pass
 * in Cluster API too.
 */
export function estimateCost(root: Node, self: Shape): number {
  return new Estimator(self).facts(root, new Map()).cost;
}

const total = (all: readonly Facts[]): number => all.reduce((sum, { cost }) => sum + cost, 0);

function span(sizes: readonly Size[]): Size {
  if (sizes.length === 0) return exactly(0);
  return sizes.reduce((a, b) => ({ min: Math.min(a.min, b.min), max: Math.max(a.max, b.max) }));
}

function mergeEntries(a: Facts | undefined, b: Facts | undefined): Facts['entries'] {
  if (!a?.entries || !b?.entries) return undefined;
  return { key: span([a.entries.key, b.entries.key]), value: span([a.entries.value, b.entries.value]) };
}

function hasFixedSize({ kind, params: [inner] }: Type): boolean {
  return kind === 'optional' && inner ? hasFixedSize(inner) : FIXED_SIZE_KINDS.includes(kind);
}

const sizeAt = (place: Facts['place']): Size | undefined => (place ? { min: 0, max: place.maxSize } : undefined);

class Estimator {
  readonly #self: Shape;

  constructor(self: Shape) {
    this.#self = self;
  }

  facts(node: Node, scope: Scope): Facts {
    const facts = this.#ownFacts(node, scope);
    const size = facts.size ?? sizeAt(facts.place) ?? (hasFixedSize(node.type) ? exactly(1) : undefined);
    return { ...facts, size, cost: Math.min(facts.cost, UNBOUNDED) };
  }

  /** Kubernetes takes the first step of any path for `self`, even where the path starts at a computed value. */
  #below(place: Facts['place'], step: (shape: Shape) => Shape | undefined): Shape | null {
    return place === undefined ? this.#self : ((place && step(place)) ?? null);
  }

  #ownFacts(node: Node, scope: Scope): Facts {
    switch (node.kind) {
      case 'literal':
        return {
          cost: 0,
          size: exactly(typeof node.constant === 'string' ? countCharacters(node.constant) : extentOf(node.constant)),
        };
      case 'identifier': {
        const { place, size } = scope.get(node.name) ?? { place: this.#self };
        return { cost: 1, place, size: sizeAt(place) ?? size };
      }
      case 'select':
        return node.constant === undefined ? this.#select(node, scope) : { cost: 1, place: this.#self };
      case 'call':
        return this.#call(node, scope);
      case 'list':
      case 'map':
        return this.#collection(node, scope);
      case 'loop':
        return this.#loop(node, scope);
      default:
        return { cost: total(node.terms.map((term) => this.facts(term, scope))) };
    }
  }

  #select({ operand, field, mode }: Select, scope: Scope): Facts {
    const { cost, place } = this.facts(operand, scope);
    if (mode !== 'plain') return { cost: cost + (mode === 'optional' ? 1 : 0) };
    const own = ['map', 'object'].includes(operand.type.kind) ? 1 : 0;
    return { cost: cost + own, place: this.#below(place, (shape) => shape.fields?.get(field)?.shape) };
  }

  #call(node: Call, scope: Scope): Facts {
    const args = node.args.map((arg) => this.facts(arg, scope));
    const [first, second, third] = args as [Facts, Facts, Facts];
    if (node.name === 'dyn') return { cost: first.cost + 1, size: first.size, entries: first.entries };
    if (node.name === '?:') {
      const size = span([second.size ?? UNKNOWN, third.size ?? UNKNOWN]);
      return { cost: first.cost + Math.max(second.cost, third.cost), size, entries: mergeEntries(second, third) };
    }
    if (node.name === '[]' && node.args[0]?.type.kind !== 'optional') {
      return {
        cost: total(args) + 1,
        size: first.entries?.value,
        place: this.#below(first.place, ({ element }) => element),
      };
    }
    const extents = node.args.map((arg, at) => this.#extent(arg, args[at] as Facts)) as [Extent, Extent, Extent];
    const outcomes = node.overloads.map(({ cost }) => cost?.(...extents) ?? 1);
    const sizes = outcomes.flatMap((outcome) => (typeof outcome === 'number' ? [] : [outcome[1]]));
    const size = sizes.length > 0 ? span(sizes) : undefined;
    return {
      cost: total(args) + Math.max(...outcomes.map((outcome) => (typeof outcome === 'number' ? outcome : outcome[0]))),
      size: size && { min: Math.min(size.min, UNBOUNDED), max: Math.min(size.max, UNBOUNDED) },
      entries: node.name === '+' ? mergeEntries(first, second) : undefined,
    };
  }

  #extent(node: Node, { size = UNKNOWN, place }: Facts): Extent {
    return {
      ...size,
      kind: node.type.kind,
      integer: node.kind === 'literal' && typeof node.constant === 'bigint' ? Number(node.constant) : undefined,
      item: () => ({ kind: node.type.params[0]?.kind ?? 'dyn', max: place?.element?.maxSize ?? UNBOUNDED }),
    };
  }

  #collection({ kind, entries }: Collection, scope: Scope): Facts {
    const keys = entries.flatMap(({ key }) => (key ? this.facts(key, scope) : []));
    const values = entries.map(({ value }) => this.facts(value, scope));
    const spanOf = (all: Facts[]): Size => span(all.map(({ size = UNKNOWN }) => size));
    return {
      cost: COLLECTION_COST[kind] + total(keys) + total(values),
      size: exactly(entries.length),
      entries: { key: spanOf(keys), value: spanOf(values) },
    };
  }

  #variables({ macro, range: { type }, variables }: Loop, { place, entries }: Facts): Facts[] {
    if (macro === 'optMap' || macro === 'optFlatMap') return [{ cost: 1 }];
    const isList = type.kind === 'list';
    const value = { cost: 1, size: entries?.value, place: this.#below(place, ({ element }) => element) };
    const keyPlace = this.#below(place, (shape) =>
      shape.type.kind === 'map' ? { ...shape, ...MAP_KEY, element: undefined } : undefined,
    );
    const key = { cost: 1, size: isList ? undefined : entries?.key, place: keyPlace };
    return isList && variables.length === 1 ? [value] : [key, value];
  }

  #loop(node: Loop, outer: Scope): Facts {
    const range = this.facts(node.range, outer);
    const variables = this.#variables(node, range);
    const scope = new Map([...outer, ...node.variables.map((name, at) => [name, variables[at] as Facts] as const)]);
    const body = this.facts(node.body, scope);
    const { once, each } = LOOP_COSTS[node.macro];
    if (node.macro === 'optMap' || node.macro === 'optFlatMap') return { cost: 2 * range.cost + once + body.cost };

    const size = range.size ?? UNKNOWN;
    const round = each + body.cost + (node.condition ? this.facts(node.condition, scope).cost : 0);
    const cost = range.cost + once + size.max * round;
    if (node.type.kind === 'bool') return { cost };
    if (node.macro === 'sortBy') {
      return {
        cost: cost + sortCost(size.max, node.body.type.kind),
        size: { min: 0, max: Math.min(size.max ** 2, UNBOUNDED) },
      };
    }
    const value = { min: 0, max: (body.size ?? UNKNOWN).max };
    return { cost, size, entries: node.macro === 'map' ? { key: exactly(1), value } : undefined };
  }
}
