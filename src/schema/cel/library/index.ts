import { once } from '../../memo.js';
import type { Overload } from '../overload.js';
import { conversions } from './conversions.js';
import { formatting } from './format.js';
import { lists } from './lists.js';
import { namedFormats } from './named-formats.js';
import { network } from './network.js';
import { operators } from './operators.js';
import { optionals } from './optionals.js';
import { quantities } from './quantity.js';
import { semver } from './semver.js';
import { strings } from './strings.js';
import { time } from './time.js';
import { urls } from './url.js';

export { ORDERED_KINDS } from './operators.js';

/** Every function and operator that a rule can use, by name. */
export const functions = once((): ReadonlyMap<string, readonly Overload[]> => {
  const libraries = [
    operators,
    conversions,
    optionals,
    strings,
    formatting,
    lists,
    time,
    urls,
    network,
    quantities,
    semver,
    namedFormats,
  ];
  const byName = new Map<string, Overload[]>();
  for (const overload of libraries.flatMap((library) => library())) {
    byName.set(overload.name, [...(byName.get(overload.name) ?? []), overload]);
  }
  return byName;
});
