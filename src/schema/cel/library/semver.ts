import { compareStrings } from '../compare.js';
import { fail } from '../errors.js';
import { define, type Overload, scansFirst } from '../overload.js';
import type { Opaque } from '../values.js';
import { comparisons, signOf } from './ordered.js';

interface Version {
  core: bigint[];
  prerelease: (bigint | string)[];
}

const isDigits = (part: string): boolean => /^\d+$/.test(part);
const isNumber = (part: string): boolean => /^(0|[1-9]\d{0,19})$/.test(part) && BigInt(part) < 2n ** 64n;

/** Drops a leading `v` and leading zeros, and fills in a missing minor or patch. */
function normalize(text: string): string {
  const [major = '', minor = '0', ...rest] = text.replace(/^v/, '').split('.');
  const parts = [major, minor, rest.length > 0 ? rest.join('.') : '0'];
  return parts.map((part) => (part.length > 1 ? part.replace(/^0+/, '').replace(/^(?!\d)/, '0') : part)).join('.');
}

function parseVersion(text: string, lenient = false): Version | undefined {
  const [, numbers = '', tags, build] =
    /^([\d.]+)(?:-([-a-z\d.]+))?(?:\+([-a-z\d.]+))?$/i.exec(lenient ? normalize(text) : text) ?? [];
  const [core, prerelease] = [numbers.split('.'), tags?.split('.') ?? []];
  if (core.length !== 3 || [...prerelease, ...(build?.split('.') ?? [])].includes('')) return undefined;
  if (![...core, ...prerelease.filter(isDigits)].every(isNumber)) return undefined;
  return { core: core.map(BigInt), prerelease: prerelease.map((part) => (isDigits(part) ? BigInt(part) : part)) };
}

/** Numbers come before words, and a shorter list before a longer one that starts with it. */
function compareParts(a: readonly (bigint | string)[], b: readonly (bigint | string)[]): number {
  const at = a.findIndex((part, index) => part !== b[index]);
  const [left, right] = [a[at], b[at]];
  if (left === undefined || right === undefined) return Math.sign(a.length - b.length);
  if (typeof left === 'bigint') return typeof right === 'bigint' ? signOf(left - right) : -1;
  return typeof right === 'string' ? compareStrings(left, right) : 1;
}

function compareVersions(a: Version, b: Version): number {
  const released = Number(a.prerelease.length === 0) - Number(b.prerelease.length === 0);
  return compareParts(a.core, b.core) || released || compareParts(a.prerelease, b.prerelease);
}

function toSemver(text: string, lenient?: boolean): Opaque<Version> {
  const data = parseVersion(text, lenient) ?? fail('a string is not a semantic version');
  return { kind: 'Semver', value: [...data.core, ...data.prerelease].join('.'), data };
}

export function semver(): Overload[] {
  return [
    ...['string', 'string, bool'].flatMap((params) => [
      define(`semver(${params}): Semver`, toSemver, scansFirst),
      define(
        `isSemver(${params}): bool`,
        (text: string, lenient?: boolean) => parseVersion(text, lenient) !== undefined,
        scansFirst,
      ),
    ]),
    ...['major', 'minor', 'patch'].map((name, at) =>
      define(`Semver.${name}(): int`, ({ data }: Opaque<Version>) => BigInt.asIntN(64, data.core[at] ?? 0n)),
    ),
    ...comparisons('Semver', compareVersions),
  ];
}
