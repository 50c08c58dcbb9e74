import { findFormat } from '../../formats/index.js';
import {
  isDns1035Label,
  isDns1123Label,
  isDns1123Subdomain,
  isLabelValue,
  isQualifiedName,
} from '../../formats/names.js';
import { define, type Overload, scan } from '../overload.js';
import { type Opaque, optional } from '../values.js';

type Test = (text: string) => boolean;

/** A prefix may end in a hyphen. Kubernetes then overlooks the character before the hyphen too. */
const prefixOf =
  (test: Test): Test =>
  (text) =>
    test(text.length > 1 && text.endsWith('-') ? `${text.slice(0, -2)}a` : text);

export function namedFormats(): Overload[] {
  const names = Object.entries({
    dns1123Label: isDns1123Label,
    dns1123Subdomain: isDns1123Subdomain,
    dns1035Label: isDns1035Label,
  });
  const tests: (readonly [string, Test])[] = [
    ...names,
    ...names.map(([name, test]) => [`${name}Prefix`, prefixOf(test)] as const),
    ['qualifiedName', isQualifiedName],
    ['labelValue', isLabelValue],
    ...['uri', 'uuid', 'byte', 'date', 'datetime'].map((name) => [name, findFormat(name) as Test] as const),
  ];
  const formats = new Map(
    tests.map(([value, data]): [string, Opaque<Test>] => [value, { kind: 'Format', value, data }]),
  );
  return [
    ...[...formats].map(([name, format]) => define(`format.${name}(): Format`, () => format)),
    define('format.named(string): optional<Format>', (name: string) => optional(formats.get(name))),
    define(
      'Format.validate(string): optional<list<string>>',
      ({ value: name, data: test }: Opaque<Test>, text: string) =>
        optional(test(text) ? undefined : [`must be a valid ${name}`]),
      (_, text) => 32 * scan(text.max),
    ),
  ];
}
