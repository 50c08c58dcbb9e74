import { isEmail } from './email.js';
import { parseAddress, parseNetwork } from './ip.js';
import { isDns1123Label, isDns1123Subdomain, isHostname } from './names.js';
import { isDateTime, parseDate, parseLooseDuration } from './time.js';
import { parseRequestUri } from './url.js';

type Format = (text: string) => boolean;

const matching =
  (shape: RegExp): Format =>
  (text) =>
    shape.test(text);

const HEX = '[\\da-f]';
const uuid = (version = HEX, variant = HEX): Format =>
  matching(new RegExp(`^${HEX}{8}-?${HEX}{4}-?${version}${HEX}{3}-?${variant}${HEX}{3}-?${HEX}{12}$`, 'i'));

const CHANNEL = '[ \\t\\n\\f\\r]*(25[0-5]|2[0-4]\\d|1\\d\\d|[1-9]?\\d)[ \\t\\n\\f\\r]*';

function weightedSum(digits: string, weigh: (digit: number, position: number) => number): number {
  return [...digits].reduce((sum, digit, position) => sum + weigh(digit === 'X' ? 10 : Number(digit), position), 0);
}

function isIsbn10(text: string): boolean {
  const digits = text.replace(/[- \t\n\f\r]/g, '');
  return /^\d{9}[\dX]$/.test(digits) && weightedSum(digits, (digit, at) => digit * (at + 1)) % 11 === 0;
}

function isIsbn13(text: string): boolean {
  const digits = text.replace(/[- \t\n\f\r]/g, '');
  return /^\d{13}$/.test(digits) && weightedSum(digits, (digit, at) => digit * (at % 2 ? 3 : 1)) % 10 === 0;
}

/** The prefixes of each issuer, and the lengths that its numbers have. */
const CARD_ISSUERS: readonly (readonly [RegExp, ...number[]])[] = [
  [/^4/, 13, 16],
  [/^(5[1-5]|6011|65|35)/, 16],
  [/^(3[47]|2131|1800)/, 15],
  [/^3(0[0-5]|[68])/, 14],
];

function isCreditCard(text: string): boolean {
  const digits = text.replace(/\D/g, '');
  if (!CARD_ISSUERS.some(([prefix, ...lengths]) => prefix.test(digits) && lengths.includes(digits.length)))
    return false;
  const luhn = (digit: number, at: number): number =>
    (digits.length - at) % 2 === 1 ? digit : 2 * digit - (digit > 4 ? 9 : 0);
  return weightedSum(digits, luhn) % 10 === 0;
}

function isMac(text: string): boolean {
  const octets = text.replace(/[-:.]/g, '').length / 2;
  return (
    [6, 8, 20].includes(octets) &&
    /^([\da-f]{2}([-:]?)([\da-f]{2}\2)+[\da-f]{2}|[\da-f]{4}(\.[\da-f]{4})+)$/i.test(text)
  );
}

const FORMATS: ReadonlyMap<string, Format> = new Map<string, Format>([
  ['bsonobjectid', matching(/^[\da-f]{24}$/i)],
  ['byte', (text) => text.length % 4 === 0 && /^[a-z\d+/]+={0,2}$/i.test(text)],
  ['cidr', (text) => parseNetwork(text, true) !== undefined],
  ['creditcard', isCreditCard],
  ['date', (text) => parseDate(text) !== undefined],
  ['datetime', isDateTime],
  ['duration', (text) => parseLooseDuration(text) !== undefined],
  ['email', isEmail],
  ['hexcolor', matching(/^#?([\da-f]{3}){1,2}$/i)],
  ['hostname', isHostname],
  ['ipv4', (text) => text.includes('.') && parseAddress(text, true) !== undefined],
  ['ipv6', (text) => parseAddress(text)?.bits === 128],
  ['isbn', (text) => isIsbn10(text) || isIsbn13(text)],
  ['isbn10', isIsbn10],
  ['isbn13', isIsbn13],
  ['k8slongname', isDns1123Subdomain],
  ['k8sshortname', isDns1123Label],
  ['mac', (text) => text.length < 60 && isMac(text)],
  ['password', () => true],
  ['rgbcolor', matching(new RegExp(`^rgb\\(${CHANNEL},${CHANNEL},${CHANNEL}\\)$`))],
  ['ssn', matching(/^\d{3}[- ]\d\d[- ]\d{4}$/)],
  ['uri', (text) => parseRequestUri(text) !== undefined],
  ['uuid', uuid()],
  ['uuid3', uuid('3')],
  ['uuid4', uuid('4', '[89ab]')],
  ['uuid5', uuid('5', '[89ab]')],
]);

/** The check behind a string format. Kubernetes ignores hyphens in the name, and formats that it does not know. */
export function findFormat(name: string | undefined): Format | undefined {
  return name === undefined ? undefined : FORMATS.get(name.replaceAll('-', ''));
}
