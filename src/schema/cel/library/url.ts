import { unescapeBuffer } from '../../formats/percent.js';
import { BAD_ESCAPE, parseRequestUri, type Url } from '../../formats/url.js';
import { fail } from '../errors.js';
import { define, metered, type Overload, scan } from '../overload.js';
import { mapOf, type Opaque, type Value } from '../values.js';

function toUrl(text: string): Opaque<Url> {
  const [, located = '', fragment = ''] = /^([^#]*)#?(.*)$/s.exec(text) ?? [];
  const data = parseRequestUri(text) && !BAD_ESCAPE.test(fragment) ? parseRequestUri(located, true) : undefined;
  if (data === undefined) return fail('a string is not an absolute URL or path');
  return { kind: 'URL', value: JSON.stringify([{ ...data, path: escapedPath(data) }, fragment]), data };
}

/** The path as written if that is a valid encoding, and otherwise encoded anew. */
function escapedPath({ path }: Url): string {
  if (/^[-\w.~!$&'()*+,;=:@/[\]%]*$/.test(path)) return path;
  const bytes = unescapeBuffer(path).toString('latin1');
  return bytes.replace(/[^-\w.~$&+,/:;=@]/g, (byte) => `%${Buffer.from(byte, 'latin1').toString('hex').toUpperCase()}`);
}

function splitHost({ host }: Url): { name: string; port: string } {
  const port = /:(\d*)$/.exec(host);
  return { name: host.slice(0, port?.index).replace(/^\[(.*)\]$/, '$1'), port: port?.[1] ?? '' };
}

/** Go skips the parameters that it cannot read. */
function queryOf({ query }: Url): Value {
  const parameters = new Map<string, string[]>();
  for (const pair of query.split('&')) {
    if (pair === '' || pair.includes(';') || BAD_ESCAPE.test(pair)) continue;
    const [key = '', ...rest] = pair.split('=').map((part) => unescapeBuffer(part.replaceAll('+', ' ')).toString());
    if (!parameters.has(key)) parameters.set(key, []);
    parameters.get(key)?.push(rest.join('='));
  }
  return mapOf([...parameters]);
}

export function urls(): Overload[] {
  const getter = (signature: string, read: (url: Url) => Value): Overload =>
    metered(`URL.${signature}`, (meter, { value, data }: Opaque<Url>) => {
      meter.work(value.length);
      return read(data);
    });
  return [
    define('url(string): URL', toUrl, (text) => [scan(text.max), text]),
    define('isURL(string): bool', (text: string) => parseRequestUri(text) !== undefined),
    getter('getScheme(): string', ({ scheme }) => scheme),
    getter('getHost(): string', ({ host }) => host),
    getter('getHostname(): string', (url) => splitHost(url).name),
    getter('getPort(): string', (url) => splitHost(url).port),
    getter('getEscapedPath(): string', escapedPath),
    getter('getQuery(): map<string, list<string>>', queryOf),
  ];
}
