import { parseAddress } from './ip.js';
import { unescapeBuffer } from './percent.js';

export interface Url {
  scheme: string;
  userinfo: string;
  /** With its port, if it has one. */
  host: string;
  /** As written. */
  path: string;
  /** What follows the scheme where there is no path, as in `mailto:someone`. */
  opaque: string;
  query: string;
}

export const BAD_ESCAPE = /%(?![\da-f]{2})/i;

/**
 * Reads an absolute URL or an absolute path by the rules of Go, which are not those of the WHATWG `URL`.
 * `//host/path` is a path, unless `asReference` is set.
 */
export function parseRequestUri(text: string, asReference = false): Url | undefined {
  if (/[^ -~\u0080-\uffff]/.test(text)) return undefined;
  const [, scheme = '', rest = '', query = ''] = /^(?:([a-z][-a-z\d+.]*):)?([^?]*)(?:\?(.*))?$/is.exec(text) ?? [];
  const url: Url = { scheme: scheme.toLowerCase(), userinfo: '', host: '', path: rest, opaque: '', query };
  if (text === '*') return url;
  if (!rest.startsWith('/')) return scheme === '' ? undefined : { ...url, path: '', opaque: rest };
  const mayHaveHost = scheme !== '' || (asReference && !rest.startsWith('///'));
  const authority = mayHaveHost ? /^\/\/([^/]*)/.exec(rest)?.[1] : undefined;
  if (authority !== undefined) {
    const at = authority.lastIndexOf('@');
    const host = authority.slice(at + 1);
    url.userinfo = authority.slice(0, at + 1);
    if (/[^-\w.:~!$&'()*+,;=%@]/.test(url.userinfo) || !isHost(host)) return undefined;
    url.host = unescapeBuffer(host).toString();
    url.path = rest.slice(authority.length + 2);
  }
  return BAD_ESCAPE.test(rest) ? undefined : url;
}

function isHost(host: string): boolean {
  const literal = /^\[([^%]*)(%25[-\w.~%]+)?\](:\d*)?$/.exec(host);
  if (literal) return parseAddress(literal[1] ?? '')?.bits === 128;
  const escapesAscii = /%(?!25)[0-7]/.test(host);
  if (escapesAscii || /[^-\w.~!$&'()*+,;=:\]<>"%\u0080-\uffff]/.test(host)) return false;
  return !host.includes(':') || /^\d*$/.test(host.slice(host.lastIndexOf(':') + 1));
}
