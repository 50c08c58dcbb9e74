import type { KeyObject, X509Certificate } from 'node:crypto';
import { fault } from '../error.js';
import { nodeCrypto } from './node.js';

// Templates render synchronously and @peculiar/x509 only signs asynchronously, so the DER is written here.

export interface CertificateRequest {
  readonly commonName: Buffer;
  readonly addresses: readonly Buffer[];
  readonly dnsNames: readonly Buffer[];
  readonly days: number;
  readonly isAuthority: boolean;
  readonly key: KeyObject;
  /** Self-signed without one. */
  readonly issuer?: { readonly certificate: X509Certificate; readonly key: KeyObject };
}

const [INTEGER, BIT_STRING, OCTET_STRING, OBJECT_ID, UTF8_STRING, SEQUENCE, SET] = [2, 3, 4, 6, 0x0c, 0x30, 0x31];
const [UTC_TIME, GENERALIZED_TIME, VERSION, EXTENSIONS, DNS_NAME, IP_ADDRESS] = [0x17, 0x18, 0xa0, 0xa3, 0x82, 0x87];

/** The hexadecimal forms of object identifiers. */
const OIDS = {
  commonName: '550403',
  subjectKeyIdentifier: '551d0e',
  keyUsage: '551d0f',
  subjectAltName: '551d11',
  basicConstraints: '551d13',
  extendedKeyUsage: '551d25',
  serverAuth: '2b06010505070301',
  clientAuth: '2b06010505070302',
  rsa: '2a864886f70d01010b',
  ec: '2a8648ce3d040302',
  ed25519: '2b6570',
} as const;

function der(tag: number, ...contents: Buffer[]): Buffer {
  const body = Buffer.concat(contents);
  const size = [24, 16, 8, 0].map((shift) => body.length >>> shift).filter(Boolean);
  return Buffer.concat([Buffer.of(tag, ...(body.length < 0x80 ? [body.length] : [0x80 + size.length, ...size])), body]);
}

/** The elements inside a DER sequence. */
function children(sequence: Buffer): Buffer[] {
  const measure = (at: number): [header: number, body: number] => {
    const first = sequence.readUInt8(at + 1);
    return first < 0x80 ? [2, first] : [2 + first - 0x80, sequence.readUIntBE(at + 2, first - 0x80)];
  };
  const found: Buffer[] = [];
  for (let [at] = measure(0); at < sequence.length; ) {
    const [header, body] = measure(at);
    found.push(sequence.subarray(at, at + header + body));
    at += header + body;
  }
  return found;
}

function oid(name: keyof typeof OIDS): Buffer {
  return der(OBJECT_ID, Buffer.from(OIDS[name], 'hex'));
}

function time(milliseconds: number): Buffer {
  const text = new Date(milliseconds).toISOString().replace(/[-:T]|\.\d+/g, '');
  return /^(?:19[5-9]|20[0-4])/.test(text)
    ? der(UTC_TIME, Buffer.from(text.slice(2)))
    : der(GENERALIZED_TIME, Buffer.from(text));
}

function extensions({ isAuthority, dnsNames, addresses }: CertificateRequest, publicKey: Buffer): Buffer {
  const yes = Buffer.of(1, 1, 0xff);
  const extension = (name: keyof typeof OIDS, value: Buffer, ...critical: Buffer[]): Buffer =>
    der(SEQUENCE, oid(name), ...critical, der(OCTET_STRING, value));
  const signAndEncipher = isAuthority ? Buffer.of(2, 0xa4) : Buffer.of(5, 0xa0);
  const all = [
    extension('keyUsage', der(BIT_STRING, signAndEncipher), yes),
    extension('extendedKeyUsage', der(SEQUENCE, oid('serverAuth'), oid('clientAuth'))),
    extension('basicConstraints', isAuthority ? der(SEQUENCE, yes) : der(SEQUENCE), yes),
  ];
  if (isAuthority) {
    const identifier = nodeCrypto().createHash('sha256').update(publicKey).digest().subarray(0, 20);
    all.push(extension('subjectKeyIdentifier', der(OCTET_STRING, identifier)));
  }
  const names = [
    ...dnsNames.map((name) => der(DNS_NAME, name)),
    ...addresses.map((address) => der(IP_ADDRESS, address)),
  ];
  if (names.length > 0) all.push(extension('subjectAltName', der(SEQUENCE, Buffer.concat(names))));
  return der(EXTENSIONS, der(SEQUENCE, ...all));
}

function subjectOf(certificate: X509Certificate): Buffer {
  const fields = children(children(certificate.raw)[0] as Buffer);
  return fields[fields[0]?.[0] === VERSION ? 5 : 4] as Buffer;
}

/** A certificate in PEM for TLS servers and clients, valid from now. */
export function issueCertificate(request: CertificateRequest): string {
  const crypto = nodeCrypto();
  const signer = request.issuer?.key ?? request.key;
  const type = signer.asymmetricKeyType;
  if (type !== 'rsa' && type !== 'ec' && type !== 'ed25519') fault('only RSA, ECDSA and Ed25519 keys can sign');
  const algorithm = type === 'rsa' ? der(SEQUENCE, oid(type), Buffer.of(5, 0)) : der(SEQUENCE, oid(type));
  const subject = der(SEQUENCE, der(SET, der(SEQUENCE, oid('commonName'), der(UTF8_STRING, request.commonName))));
  const publicKey = crypto.createPublicKey(request.key).export({ type: 'spki', format: 'der' });
  const now = Date.now();
  const signed = der(
    SEQUENCE,
    der(VERSION, der(INTEGER, Buffer.of(2))),
    der(INTEGER, Buffer.of(1), crypto.randomBytes(15)),
    algorithm,
    request.issuer ? subjectOf(request.issuer.certificate) : subject,
    der(SEQUENCE, time(now), time(now + request.days * 86_400_000)),
    subject,
    publicKey,
    extensions(request, publicKey),
  );
  const signature = crypto.sign(type === 'ed25519' ? null : 'sha256', signed, signer);
  return new crypto.X509Certificate(
    der(SEQUENCE, signed, algorithm, der(BIT_STRING, Buffer.of(0), signature)),
  ).toString();
}
