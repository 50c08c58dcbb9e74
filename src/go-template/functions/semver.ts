import { getOwn } from '../../json/index.js';
import { fault } from '../error.js';
import { type FunctionTable, fixed, type GoFunction } from '../runtime/signature.js';
import { Integer, type Member, Struct } from '../runtime/values.js';

const IDENTIFIERS = String.raw`[\dA-Za-z-]+(?:\.[\dA-Za-z-]+)*`;
const VERSION = new RegExp(String.raw`^v?(\d+)(?:\.(\d+))?(?:\.(\d+))?(?:-(${IDENTIFIERS}))?(?:\+(${IDENTIFIERS}))?$`);
const MAX_LENGTH = 1024;
const UINT64_LIMIT = 2n ** 64n;

type Core = readonly [major: bigint, minor: bigint, patch: bigint];

function order<T>(left: T, right: T): number {
  return Number(left > right) - Number(left < right);
}

function compareIdentifiers(left: string | undefined, right: string | undefined): number {
  if (left === undefined || right === undefined) return order(left !== undefined, right !== undefined);
  const [leftIsText, rightIsText] = [left, right].map((part) => !/^\d+$/.test(part) || BigInt(part) >= UINT64_LIMIT);
  return order(leftIsText, rightIsText) || (leftIsText ? order(left, right) : order(BigInt(left), BigInt(right)));
}

export class Version extends Struct {
  constructor(
    readonly core: Core,
    readonly prerelease: string,
    readonly metadata: string,
    readonly original: string,
    /** Methods such as IncMinor return a value, which lacks the methods that need a pointer. */
    readonly type: '*semver.Version' | 'semver.Version' = '*semver.Version',
  ) {
    super();
  }

  /** Lenient: the `v`, the minor and the patch are optional. */
  static parse(text: string): Version {
    const [, major, minor = '0', patch = '0', prerelease = '', metadata = ''] =
      (text.length <= MAX_LENGTH && VERSION.exec(text)) || fault('the version is not a semantic version');
    const core: Core = [BigInt(major as string), BigInt(minor), BigInt(patch)];
    if (core.some((part) => part >= UINT64_LIMIT)) fault('a number in the version is too large');
    if (/(?:^|\.)0\d+(?:\.|$)/.test(prerelease)) fault('a number in the prerelease starts with 0');
    return new Version(core, prerelease, metadata, text);
  }

  text(): string {
    return this.core.join('.') + (this.prerelease && `-${this.prerelease}`) + (this.metadata && `+${this.metadata}`);
  }

  marshal(): string {
    return this.text();
  }

  override identity(): string {
    return this.original;
  }

  override copy(): Version {
    return new Version([0n, 0n, 0n], '', '', '', this.type);
  }

  compare(other: Version): number {
    const byCore = this.core.map((part, at) => order(part, other.core[at])).find(Boolean);
    if (byCore || !this.prerelease || !other.prerelease) return byCore ?? order(!this.prerelease, !other.prerelease);
    const [mine, theirs] = [this.prerelease.split('.'), other.prerelease.split('.')];
    return [...mine, undefined].map((part, at) => compareIdentifiers(part, theirs[at])).find(Boolean) ?? 0;
  }

  #derive(core: Core, prerelease = '', metadata = ''): Version {
    const text = new Version(core, prerelease, metadata, '').text();
    const parsed = Version.parse(text);
    if (parsed.prerelease !== prerelease) fault('the prerelease is not valid');
    return new Version(core, prerelease, metadata, (this.original[0] === 'v' ? 'v' : '') + text, 'semver.Version');
  }

  member(name: string): Member {
    const [major, minor, patch] = this.core;
    const properties = {
      Major: () => new Integer('uint64', major),
      Minor: () => new Integer('uint64', minor),
      Patch: () => new Integer('uint64', patch),
      Prerelease: () => this.prerelease,
      Metadata: () => this.metadata,
      String: () => this.text(),
      Value: () => this.text(),
      IncMajor: () => this.#derive([major + 1n, 0n, 0n]),
      IncMinor: () => this.#derive([major, minor + 1n, 0n]),
      IncPatch: () => this.#derive([major, minor, this.prerelease ? patch : patch + 1n]),
    };
    const property = getOwn<() => Integer | string | Version>(properties, name);
    if (property) return fixed([], property);
    if (name === 'SetPrerelease') return fixed(['string'], (text) => this.#derive(this.core, text, this.metadata));
    if (name === 'SetMetadata') return fixed(['string'], (text) => this.#derive(this.core, this.prerelease, text));
    return this.type === '*semver.Version' ? getOwn(this.#pointerMethods(), name) : undefined;
  }

  #pointerMethods(): FunctionTable {
    const comparing = (judge: (sign: number) => boolean | bigint): GoFunction =>
      fixed(['*semver.Version'], (other) => judge(this.compare(other as Version)));
    return {
      Original: fixed([], () => this.original),
      Compare: comparing(BigInt),
      Equal: comparing((sign) => sign === 0),
      LessThan: comparing((sign) => sign < 0),
      LessThanEqual: comparing((sign) => sign <= 0),
      GreaterThan: comparing((sign) => sign > 0),
      GreaterThanEqual: comparing((sign) => sign >= 0),
    };
  }
}

const PATTERN = String.raw`v?[\dxX*|]+(?:\.[\dxX*|]+){0,2}(?:-${IDENTIFIERS})?(?:\+${IDENTIFIERS})?`;
const GAP = String.raw`[ \t\n\f\r]`;
const OPERATOR = '!=|>=|=>|<=|=<|~>|[=<>~^]|';
const HYPHEN_RANGE = new RegExp(`${GAP}*(${PATTERN})${GAP}+-${GAP}+(${PATTERN})${GAP}*`, 'g');
const CONDITION = new RegExp(`(?:^|(?<=.) ?[, ]) ?(${OPERATOR}) ?(${PATTERN})`, 'gy');

interface Condition {
  readonly operator: string;
  readonly bound: Version;
  /** How many of major, minor and patch are given as numbers. */
  readonly given: number;
}

function readCondition(operator: string, written: string): Condition {
  const [, numbers = '', prerelease = ''] = /^v?([^-+]*)(-[^+]*)?/.exec(written) ?? [];
  const parts = numbers.split('.');
  const given = [...parts, 'x'].findIndex((part) => /^[xX*]$/.test(part));
  return {
    operator,
    given,
    bound: Version.parse(given === 3 ? written : (parts.slice(0, given).join('.') || '0') + prerelease),
  };
}

function readConditions(text: string): Condition[] {
  const spaced = text.replace(/[ \t\n\f\r]+/g, ' ');
  const matches = [...spaced.matchAll(CONDITION)];
  const last = matches.at(-1);
  if (!last || !/^ ?$/.test(spaced.slice(last.index + last[0].length))) fault('the constraint is not valid');
  return matches.map(([, operator = '', written = '']) => readCondition(operator, written));
}

function satisfies(version: Version, { operator, bound, given }: Condition): boolean {
  const sign = version.compare(bound);
  /** The order of the two when only the first `count` numbers are looked at. */
  const upTo = (count: number): number =>
    version.core
      .slice(0, count)
      .map((part, at) => order(part, bound.core[at]))
      .find(Boolean) ?? 0;
  const isPartial = given === 1 || given === 2;
  const near = (): boolean =>
    sign >= 0 && ((!isPartial && bound.core.every((part) => part === 0n)) || upTo(given === 1 ? 1 : 2) === 0);
  switch (operator) {
    case '!=':
      return isPartial ? upTo(given) !== 0 || (given === 2 && version.prerelease !== bound.prerelease) : sign !== 0;
    case '>':
      return (isPartial ? upTo(given) : sign) > 0;
    case '<':
      return sign < 0;
    case '>=':
    case '=>':
      return sign >= 0;
    case '<=':
    case '=<':
      return (given === 3 ? sign : upTo(given || 2)) <= 0;
    case '~':
    case '~>':
      return near();
    case '^': {
      const firstNonZero = bound.core.findIndex((part) => part > 0n) + 1 || 3;
      return sign >= 0 && upTo(Math.min(firstNonZero, given || 3)) === 0;
    }
    default:
      return given === 3 ? sign === 0 : near();
  }
}

export const SEMVER_FUNCTIONS: FunctionTable = {
  semver: fixed(['string'], Version.parse),
  semverCompare: fixed(['string', 'string'], (constraint, text, budget) => {
    if (constraint.length > MAX_LENGTH) fault(`the constraint is longer than ${MAX_LENGTH} bytes`);
    budget.spend(20 + constraint.length ** 2 / 32);
    const alternatives = constraint.replace(HYPHEN_RANGE, '>= $1, <= $2 ').split('||').map(readConditions);
    const version = Version.parse(text);
    // A prerelease only matches an alternative that names one, such as ">=1.30.0-0".
    return alternatives.some(
      (conditions) =>
        (!version.prerelease || conditions.some(({ bound }) => bound.prerelease)) &&
        conditions.every((condition) => satisfies(version, condition)),
    );
  }),
};
