import { fault } from '../error.js';
import { hex } from './quote.js';
import type { Bytes } from './utf8.js';

/** The parts of a URL as Go's net/url holds them. `userinfo` stays escaped, and is undefined without an `@`. */
export interface Url {
  scheme: Bytes;
  opaque: Bytes;
  userinfo: Bytes | undefined;
  host: Bytes;
  path: Bytes;
  query: Bytes;
  fragment: Bytes;
}

const ESCAPED_IN_USER = /[^\w.~$&+,;=-]/g;
const ESCAPED_IN_PATH = /[^\w.~$&+,/:;=@-]/g;
const ESCAPED_IN_FRAGMENT = /[^\w.~$&+,/:;=?@!()*-]/g;
const ESCAPED_IN_HOST = /[^\w.~!$&'()*+,;=:[\]<>"-]/g;
/** An ASCII character that a host cannot hold, or the escape of any ASCII character but `%`. */
const BAD_IN_HOST = /[^\w.~!$&'()*+,;=:[\]<>"%\x80-\xff-]|%(?!25)[0-7]/;

function invalid(part: string): never {
  return fault(`the URL has an invalid ${part}`);
}

export function percentEncode(bytes: Bytes, escaped: RegExp): Bytes {
  return bytes.replace(escaped, (byte) => `%${hex(byte.charCodeAt(0), 2).toUpperCase()}`);
}

function percentDecode(text: Bytes): Bytes {
  return text.replace(/%([\da-f]{2})?/gi, (_escape, code) =>
    code ? String.fromCharCode(Number.parseInt(code, 16)) : invalid('escape'),
  );
}

function cut(text: Bytes, separator: string): [before: Bytes, after: Bytes | undefined] {
  const at = text.indexOf(separator);
  return at === -1 ? [text, undefined] : [text.slice(0, at), text.slice(at + separator.length)];
}

function normalizeUserinfo(written: Bytes): Bytes {
  if (/[^\w.:~!$&'()*+,;=%@-]/.test(written)) invalid('user');
  const parts = cut(written, ':').filter((part) => part !== undefined);
  return parts.map((part) => percentEncode(percentDecode(part), ESCAPED_IN_USER)).join(':');
}

function parseHost(written: Bytes): Bytes {
  if (BAD_IN_HOST.test(written)) invalid('host');
  if (written.includes('[')) {
    const [, inside = ''] = /^\[([^[]*)\](?::\d*)?$/.exec(written) ?? invalid('host');
    const [address, zone] = cut(percentDecode(inside), '%');
    if (!process.getBuiltinModule('node:net').isIPv6(address) || zone === '') invalid('host');
  } else {
    const colon = written.lastIndexOf(':');
    if (colon !== -1 && /\D/.test(written.slice(colon + 1))) invalid('port');
  }
  return percentDecode(written);
}

export function parseUrl(text: Bytes): Url {
  const [reference, fragment = ''] = cut(text, '#');
  if (/[^ -~\x80-\xff]/.test(reference)) invalid('character');
  const [, written = '', afterScheme = ''] = /^(?:([a-z][a-z\d+.-]*):)?(.*)$/is.exec(reference) ?? [];
  const scheme = written.toLowerCase();
  const [rest, query = ''] = cut(afterScheme, '?');
  const url: Url = {
    scheme,
    opaque: '',
    userinfo: undefined,
    host: '',
    path: '',
    query,
    fragment: percentDecode(fragment),
  };
  if (scheme && !rest.startsWith('/')) return { ...url, opaque: rest };
  if (/^[^/:]*:/.test(rest)) invalid('scheme');
  if (!rest.startsWith('//') || (!scheme && rest.startsWith('///'))) return { ...url, path: percentDecode(rest) };
  const [authority] = cut(rest.slice(2), '/');
  const at = authority.lastIndexOf('@');
  return {
    ...url,
    userinfo: at === -1 ? undefined : normalizeUserinfo(authority.slice(0, at)),
    host: parseHost(authority.slice(at + 1)),
    path: percentDecode(rest.slice(2 + authority.length)),
  };
}

function formatHierarchy({ scheme, userinfo, host, path }: Url): Bytes {
  const escapedPath = path === '*' ? path : percentEncode(path, ESCAPED_IN_PATH);
  const authority = (userinfo === undefined ? '' : `${userinfo}@`) + percentEncode(host, ESCAPED_IN_HOST);
  if (authority || (scheme && path)) return `//${authority}${host && /^[^/]/.test(path) ? '/' : ''}${escapedPath}`;
  return /^[^/:]*:/.test(escapedPath) ? `./${escapedPath}` : escapedPath;
}

export function formatUrl(url: Url): Bytes {
  const { scheme, opaque, query, fragment } = url;
  const ending = (query && `?${query}`) + (fragment && `#${percentEncode(fragment, ESCAPED_IN_FRAGMENT)}`);
  return (scheme && `${scheme}:`) + (opaque || formatHierarchy(url)) + ending;
}
