export interface Address {
  bits: 32 | 128;
  value: bigint;
}

export interface Network {
  address: Address;
  prefixLength: number;
}

/** Reads an IP address without a zone. `lenient` allows leading zeros, as Kubernetes' older formats do. */
export function parseAddress(text: string, lenient = false): Address | undefined {
  const bits = text.includes(':') ? 128 : 32;
  const value = bits === 128 ? parseV6(text, lenient) : parseV4(text, lenient);
  return value === undefined ? undefined : { bits, value };
}

export function parseNetwork(text: string, lenient = false): Network | undefined {
  const [host = '', length = '', ...rest] = text.split('/');
  const address = parseAddress(host, lenient);
  if (address === undefined || rest.length > 0 || !isDecimal(length, address.bits, lenient)) return undefined;
  return { address, prefixLength: Number(length) };
}

/** The RFC 5952 form. */
export function formatAddress({ bits, value }: Address): string {
  if (bits === 32) return [24n, 16n, 8n, 0n].map((shift) => (value >> shift) & 0xffn).join('.');
  const groups = Array.from({ length: 8 }, (_, at) => ((value >> BigInt(112 - 16 * at)) & 0xffffn).toString(16));
  for (let length = 8; length >= 2; length--) {
    for (let start = 0; start + length <= 8; start++) {
      if (groups.slice(start, start + length).some((group) => group !== '0')) continue;
      return `${groups.slice(0, start).join(':')}::${groups.slice(start + length).join(':')}`;
    }
  }
  return groups.join(':');
}

function isDecimal(text: string, max: number, lenient: boolean): boolean {
  return (lenient ? /^\d+$/ : /^(0|[1-9]\d*)$/).test(text) && Number(text) <= max;
}

function parseV4(text: string, lenient: boolean): bigint | undefined {
  const octets = text.split('.');
  if (octets.length !== 4 || !octets.every((octet) => isDecimal(octet, 255, lenient))) return undefined;
  return octets.reduce((value, octet) => (value << 8n) | BigInt(Number(octet)), 0n);
}

function parseV6(text: string, lenient: boolean): bigint | undefined {
  let hex = text;
  if (text.includes('.')) {
    const tail = text.lastIndexOf(':') + 1;
    const v4 = parseV4(text.slice(tail), lenient);
    if (v4 === undefined) return undefined;
    hex = `${text.slice(0, tail)}${(v4 >> 16n).toString(16)}:${(v4 & 0xffffn).toString(16)}`;
  }
  const [before = [], after, ...rest] = hex.split('::').map((half) => (half === '' ? [] : half.split(':')));
  const missing = 8 - before.length - (after?.length ?? 0);
  if (rest.length > 0 || (after === undefined ? missing !== 0 : missing < 1)) return undefined;
  const groups = [...before, ...Array<string>(missing).fill('0'), ...(after ?? [])];
  const shape = lenient ? /^0*[\da-f]{1,4}$/i : /^[\da-f]{1,4}$/i;
  if (!groups.every((group) => shape.test(group))) return undefined;
  return groups.reduce((value, group) => (value << 16n) | BigInt(Number.parseInt(group, 16)), 0n);
}
