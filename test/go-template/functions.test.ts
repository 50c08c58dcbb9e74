import { X509Certificate } from 'node:crypto';
import { describe, expect, it } from 'vitest';
import { bcrypt } from '../../src/go-template/crypto/bcrypt.js';
import { renderTemplate } from '../../src/go-template/index.js';
import { data } from './examples.js';
import { FUNCTIONS } from './function-cases.js';

describe('sprig', () => {
  it.each(FUNCTIONS)('renders %s', (template, text) => {
    expect(renderTemplate(template, data)).toBe(text);
  });

  it('sorts keys and values', () => {
    expect(renderTemplate('{{ keys . }} {{ values . }}', { b: 1, c: 2, a: 3 })).toBe('[a b c] [3 1 2]');
  });

  it('hashes a password as bcrypt does', () => {
    expect(bcrypt(Buffer.from('correct horse'), Buffer.alloc(16))).toBe(
      '$2a$10$......................nv4jBSA75t.uN3qW4leIgHZlQfUKZUi',
    );
    expect(renderTemplate('{{ htpasswd "ops" "x" }}')).toMatch(/^ops:\$2a\$10\$[./\w]{53}$/);
  });

  it.each(['(genCA "root" 30)', '(genCAWithKey "root" 30 (genPrivateKey "ed25519"))'])(
    'signs a certificate with %s',
    (authority) => {
      const issued = JSON.parse(
        renderTemplate(`{{ $ca := ${authority} }}{{ $ca = buildCustomCert (b64enc $ca.Cert) (b64enc $ca.Key) }}
        {{ $leaf := genSignedCertWithKey "api" (list "10.0.0.1" "fd00::2") (list "api.test") 7 $ca (genPrivateKey "ecdsa") }}
        {{ toJson (list $ca $leaf) }}`),
      );
      const [root, leaf] = issued.map(({ Cert }) => new X509Certificate(Cert));
      expect([root.ca, leaf.ca, leaf.checkIssued(root), leaf.verify(root.publicKey)]).toEqual([
        true,
        false,
        true,
        true,
      ]);
      expect(leaf.subjectAltName).toBe('DNS:api.test, IP Address:10.0.0.1, IP Address:FD00:0:0:0:0:0:0:2');
      expect(Date.parse(leaf.validTo) - Date.parse(leaf.validFrom)).toBe(7 * 86_400_000);
      expect(issued[1].Key).toContain('BEGIN EC PRIVATE KEY');
    },
  );
});
