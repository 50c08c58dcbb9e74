import type { FunctionTable } from '../runtime/signature.js';
import { CERTIFICATE_FUNCTIONS } from './certificates.js';
import { CRYPTO_FUNCTIONS } from './crypto.js';
import { DATE_FUNCTIONS } from './dates.js';
import { DICT_FUNCTIONS, FALLIBLE_DICT_FUNCTIONS } from './dicts.js';
import { ENCODING_FUNCTIONS } from './encodings.js';
import { GENERAL_FUNCTIONS } from './general.js';
import { CASE_FUNCTIONS } from './letter-case.js';
import { FALLIBLE_LIST_FUNCTIONS, LIST_FUNCTIONS } from './lists.js';
import { PATH_FUNCTIONS, URL_FUNCTIONS } from './locations.js';
import { NUMBER_FUNCTIONS } from './numbers.js';
import { PROSE_FUNCTIONS } from './prose.js';
import { FALLIBLE_REGEX_FUNCTIONS, REGEX_FUNCTIONS } from './regexes.js';
import { SEMVER_FUNCTIONS } from './semver.js';
import { STRING_FUNCTIONS } from './strings.js';

/** Every function under its own name and under a prefixed one: `first` and `mustFirst`. */
function withAliases(prefix: string, table: FunctionTable): FunctionTable {
  const aliases = Object.entries(table).map(([name, target]) => [
    prefix + name[0]?.toUpperCase() + name.slice(1),
    target,
  ]);
  return { ...table, ...Object.fromEntries(aliases) };
}

/** The hermetic functions of sprig 3. */
export const SPRIG: FunctionTable = {
  ...CASE_FUNCTIONS,
  ...CERTIFICATE_FUNCTIONS,
  ...CRYPTO_FUNCTIONS,
  ...DATE_FUNCTIONS,
  ...DICT_FUNCTIONS,
  ...ENCODING_FUNCTIONS,
  ...GENERAL_FUNCTIONS,
  ...LIST_FUNCTIONS,
  ...NUMBER_FUNCTIONS,
  ...PROSE_FUNCTIONS,
  ...REGEX_FUNCTIONS,
  ...SEMVER_FUNCTIONS,
  ...STRING_FUNCTIONS,
  ...URL_FUNCTIONS,
  ...withAliases('os', PATH_FUNCTIONS),
  ...withAliases('must', { ...FALLIBLE_DICT_FUNCTIONS, ...FALLIBLE_LIST_FUNCTIONS, ...FALLIBLE_REGEX_FUNCTIONS }),
};
