import { posix } from 'node:path';
import { fault } from '../error.js';
import { formatUrl, parseUrl } from '../go/url.js';
import type { Bytes } from '../go/utf8.js';
import type { Budget } from '../limits.js';
import { type FunctionTable, fixed, weigh } from '../runtime/signature.js';
import { Dict, typeName } from '../runtime/values.js';

function clean(path: Bytes): Bytes {
  const normal = posix.normalize(path);
  return normal.length > 1 && normal.endsWith('/') ? normal.slice(0, -1) : normal;
}

function urlParse(text: Bytes, budget: Budget): Dict {
  budget.spend(50 + text.length);
  const url = parseUrl(text);
  const hostname = url.host.replace(/:\d*$/, '').replace(/^\[(.*)\]$/s, '$1');
  return new Dict(Object.entries({ ...url, hostname, userinfo: url.userinfo ?? '' }));
}

function urlJoin(parts: Dict, budget: Budget): Bytes {
  weigh(parts, budget);
  const part = (name: string): Bytes => {
    const value = parts.get(name);
    return value === undefined || typeof value === 'string'
      ? (value ?? '')
      : fault(`${name} is ${typeName(value)}, not a string`);
  };
  return formatUrl({
    scheme: part('scheme'),
    opaque: part('opaque'),
    userinfo: part('userinfo') ? parseUrl(`any://${part('userinfo')}@host`).userinfo : undefined,
    host: part('host'),
    path: part('path'),
    query: part('query'),
    fragment: part('fragment'),
  });
}

/** Each of these also exists with the prefix `os`, which on Linux is the same. */
export const PATH_FUNCTIONS: FunctionTable = {
  base: fixed(['string'], (path) => posix.basename(path) || (path ? '/' : '.')),
  dir: fixed(['string'], (path) => clean(path.slice(0, path.lastIndexOf('/') + 1))),
  clean: fixed(['string'], clean),
  ext: fixed(['string'], (path) =>
    path.lastIndexOf('.') > path.lastIndexOf('/') ? path.slice(path.lastIndexOf('.')) : '',
  ),
  isAbs: fixed(['string'], (path) => path.startsWith('/')),
};

export const URL_FUNCTIONS: FunctionTable = {
  urlParse: fixed(['string'], urlParse),
  urlJoin: fixed(['dict'], urlJoin),
};
