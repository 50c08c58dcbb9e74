import { type Address, formatAddress, type Network, parseAddress, parseNetwork } from '../../formats/ip.js';
import { fail } from '../errors.js';
import { define, type Overload, scan, scansFirst } from '../overload.js';
import type { Opaque } from '../values.js';

/** Kubernetes refuses IPv4 addresses that are written as IPv6. */
const isPlain = (address: Address | undefined): address is Address =>
  address !== undefined && address.value >> 32n !== 0xffffn;

function readAddress(text: string): Address {
  const address = parseAddress(text);
  return isPlain(address) ? address : fail('a string is not an IP address');
}

function readNetwork(text: string): Network {
  const parsed = parseNetwork(text);
  return parsed && isPlain(parsed.address) ? parsed : fail('a string is not a CIDR');
}

const ip = (data: Address): Opaque<Address> => ({ kind: 'IP', value: formatAddress(data), data });
const cidr = (data: Network): Opaque<Network> => ({
  kind: 'CIDR',
  value: `${formatAddress(data.address)}/${data.prefixLength}`,
  data,
});

function masked({ bits, value }: Address, prefixLength: number): Address {
  const hostBits = BigInt(bits - prefixLength);
  return { bits, value: (value >> hostBits) << hostBits };
}

function contains({ address, prefixLength }: Network, other: Address): boolean {
  return address.bits === other.bits && masked(address, prefixLength).value === masked(other, prefixLength).value;
}

function covers(outer: Network, inner: Network): boolean {
  return outer.prefixLength <= inner.prefixLength && contains(outer, inner.address);
}

function within(...ranges: string[]): (address: Address) => boolean {
  const networks = ranges.map(readNetwork);
  return (address) => networks.some((range) => contains(range, address));
}

function addressClasses(): Record<string, (address: Address) => boolean> {
  const isUnspecified = ({ value }: Address): boolean => value === 0n;
  const isLoopback = within('127.0.0.0/8', '::1/128');
  const isLinkLocalUnicast = within('169.254.0.0/16', 'fe80::/10');
  const isBroadcastOrMulticast = within('255.255.255.255/32', '224.0.0.0/4', 'ff00::/8');
  const isLocalGroup = within('224.0.0.0/24');
  return {
    isUnspecified,
    isLoopback,
    isLinkLocalUnicast,
    isLinkLocalMulticast: (address) => isLocalGroup(address) || ((address.value >> 112n) & 0xff0fn) === 0xff02n,
    isGlobalUnicast: (address) =>
      ![isUnspecified, isLoopback, isLinkLocalUnicast, isBroadcastOrMulticast].some((test) => test(address)),
  };
}

export function network(): Overload[] {
  type Cidr = Opaque<Network>;
  return [
    define('ip(string): IP', (text: string) => ip(readAddress(text)), scansFirst),
    define('isIP(string): bool', (text: string) => isPlain(parseAddress(text)), scansFirst),
    define(
      'ip.isCanonical(string): bool',
      (text: string) => formatAddress(readAddress(text)) === text,
      (text) => scan(text.max, 2),
    ),
    define('IP.family(): int', ({ data }: Opaque<Address>) => (data.bits === 32 ? 4n : 6n)),
    ...Object.entries(addressClasses()).map(([name, test]) =>
      define(`IP.${name}(): bool`, ({ data }: Opaque<Address>) => test(data)),
    ),
    define('cidr(string): CIDR', (text: string) => cidr(readNetwork(text)), scansFirst),
    define('isCIDR(string): bool', (text: string) => isPlain(parseNetwork(text)?.address), scansFirst),
    define('CIDR.ip(): IP', ({ data }: Cidr) => ip(data.address)),
    define('CIDR.prefixLength(): int', ({ data }: Cidr) => BigInt(data.prefixLength)),
    define('CIDR.masked(): CIDR', ({ data }: Cidr) =>
      cidr({ ...data, address: masked(data.address, data.prefixLength) }),
    ),
    define(
      'CIDR.containsIP(IP): bool',
      (range: Cidr, { data }: Opaque<Address>) => contains(range.data, data),
      () => 4,
    ),
    define(
      'CIDR.containsIP(string): bool',
      (range: Cidr, text: string) => contains(range.data, readAddress(text)),
      (_, text) => 4 + scan(text.max),
    ),
    define(
      'CIDR.containsCIDR(CIDR): bool',
      (range: Cidr, { data }: Cidr) => covers(range.data, data),
      () => 7,
    ),
    define(
      'CIDR.containsCIDR(string): bool',
      (range: Cidr, text: string) => covers(range.data, readNetwork(text)),
      (_, text) => 7 + scan(text.max),
    ),
    ...['IP', 'CIDR'].map((kind) => define(`string(${kind}): string`, ({ value }: Opaque) => value)),
  ];
}
