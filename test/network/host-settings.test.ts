import { join } from 'node:path';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { aptMirrorUrl } from '../../src/guest/egress/apt-mirror.js';
import { answerQuery } from '../../src/guest/egress/dns.js';
import { hostCaBundle } from '../../src/network/host-trust.js';
import { hostMirrors } from '../../src/network/mirrors.js';
import { writeTree } from '../support/folders.js';

test("the host's mirrors are found as its tools save them, less their tokens", () => {
  const HOME = writeTree({
    '.npmrc':
      '\ufeff; registry=https://old.test\r\nregistry = "https://m.test/npm/"\r\n//m.test/npm/:_authToken=abc\r\n',
    '.config/pip/pip.conf':
      '[global]\nindex-url = https://me:abc@m.test:8443/simple?key=abc\nextra-index-url = https://x.test',
  });
  expect(hostMirrors({}, { HOME })).toMatchObject({ npm: 'https://m.test/npm/', pypi: 'https://m.test:8443/simple' });
  expect(hostMirrors({ npm: 'http://given.test' }, { HOME, PIP_INDEX_URL: 'https://env.test/' })).toMatchObject({
    npm: 'http://given.test/',
    pypi: 'https://env.test/',
  });
});

test('a mirror that is no URL is refused by name', () => {
  expect(() => hostMirrors({ pypi: 'mirror.test:8080/simple' })).toThrow(/pypi mirror is not an http or https URL/);
});

test("the CA bundle has the host's added certificates once, and no key", () => {
  const block = (kind, body) => `-----BEGIN ${kind}-----\r\n${body}\r\n-----END ${kind}-----\r\n`;
  const file = join(
    writeTree({ pem: block('PRIVATE KEY', 'S0VZ') + block('CERTIFICATE', 'Q0VSVA==').repeat(2) }),
    'pem',
  );
  const bundle = hostCaBundle({ NODE_EXTRA_CA_CERTS: file, SSL_CERT_FILE: `${file}.missing` });
  expect(bundle.match(/^Q0VSVA==$/gm)).toHaveLength(1);
  expect(bundle).not.toContain('PRIVATE');
  expect(bundle.match(/BEGIN CERTIFICATE/g).length).toBeGreaterThan(50);
});

test.each([
  ['https://m.test', '/debian/dists/a', 'https://m.test/debian/dists/a'],
  ['https://m.test/pub/debian/', '/debian-security/pool/a%2b.deb', 'https://m.test/pub/debian-security/pool/a%2b.deb'],
  ['https://m.test/repository/apt/', '/debian/pool/a', 'https://m.test/repository/apt/pool/a'],
  ['https://m.test/repository/apt/', '/debian-security/pool/a', undefined],
  ['https://m.test/ubuntu', '/debian/pool/a', undefined],
  ['https://m.test', '/index.html', undefined],
])('the apt mirror %s takes %s', (mirror, path, expected) => {
  expect(aptMirrorUrl(new URL(path, 'http://example.debian.org'), mirror)).toBe(expected);
  expect(aptMirrorUrl(new URL(path, 'http://vendor.test'), mirror)).toBeUndefined();
});

test("no packet crashes the guest's DNS", () =>
  fc.assert(
    fc.asyncProperty(fc.uint8Array({ maxLength: 40, max: 6, size: 'max' }), async (rest) => {
      const query = Buffer.concat([Buffer.from([7, 9, 1, 0, 0, 1, 0, 0, 0, 0, 0, 0]), rest]);
      const reply = await answerQuery(query, async () => '127.77.0.1');
      if (reply) expect([...reply.subarray(0, 4)]).toEqual([7, 9, 0x81, 0x80]);
    }),
    { seed: 53, numRuns: 500 },
  ));
