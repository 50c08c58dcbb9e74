import { X509Certificate } from 'node:crypto';
import { once } from 'node:events';
import { connect, createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { createCertificateAuthority, issueCertificate, selfSignedCertificate } from '../../src/pki/index.js';

/** Resolves with what the server sends after a handshake: the client's subject, if it showed a certificate. */
async function handshake(serverOptions, clientOptions): Promise<string> {
  const server = createServer(serverOptions, (socket) =>
    socket.end(JSON.stringify(socket.getPeerCertificate().subject ?? {})),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void server.close());
  const chunks = await connect({ host: '127.0.0.1', port: server.address().port, ...clientOptions }).toArray();
  return JSON.parse(chunks.join(''));
}

test('a certificate is accepted for its addresses and names, under its own authority only', async () => {
  const { cert, key, ca } = await selfSignedCertificate(['127.0.0.1', 'patches.example']);
  expect(await handshake({ cert, key }, { ca })).toEqual({});
  expect(await handshake({ cert, key }, { ca, servername: 'patches.example' })).toEqual({});
  await expect(handshake({ cert, key }, { ca, servername: 'other.example' })).rejects.toThrow(/altnames/);
  await expect(handshake({ cert, key }, { ca: (await selfSignedCertificate()).ca })).rejects.toThrow(/verify/);
});

test('a client certificate carries its name and groups, and cannot serve', async () => {
  const authority = await createCertificateAuthority();
  const server = await issueCertificate(authority, { hosts: ['127.0.0.1'] });
  const client = await issueCertificate(authority, {
    usage: 'client',
    hosts: ['127.0.0.1'],
    commonName: 'a, O=b',
    organizations: ['ops'],
  });
  expect(await handshake({ ...server, requestCert: true }, client)).toEqual({ CN: 'a, O=b', O: 'ops' });
  await expect(handshake(client, { ca: client.ca })).rejects.toThrow(/purpose/);
});

test('a certificate is already valid, and for as long as was asked', async () => {
  const { cert } = await issueCertificate(await createCertificateAuthority(), { hosts: ['a'], validDays: 2 });
  const { validFrom, validTo } = new X509Certificate(cert);
  expect(Date.parse(validFrom)).toBeLessThan(Date.now());
  expect((Date.parse(validTo) - Date.parse(validFrom)) / 3_600_000).toBe(49);
});

test('a server certificate without a host is refused', async () => {
  await expect(selfSignedCertificate([])).rejects.toThrow('needs at least one host');
});
