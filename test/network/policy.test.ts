import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { canonicalHost, kindOfAddress } from '../../src/network/addresses.js';
import { refuseAddress, refuseName, rulesOf } from '../../src/network/policy.js';
import { routesOf } from '../../src/network/routes.js';

const check = (property) => fc.assert(property, { seed: 14, numRuns: 300 });
const OWN = ['198.51.100.7', '10.9.9.9'];

function verdict(policy, host, port, address = host, mirrors = {}) {
  return refuseAddress(rulesOf(policy, mirrors), { host: canonicalHost(host), port }, canonicalHost(address), OWN);
}

const byte = fc.nat(255);
const between = (min, max) => fc.integer({ min, max });
const ports = between(1, 65535);
const names = fc.stringMatching(/^[a-w]{1,8}\.[a-w]{1,8}\.(com|org)$/);
const innerIpv4 = fc.oneof(
  fc.tuple(fc.constantFrom(0, 10, 127), byte, byte, byte),
  fc.tuple(between(224, 255), byte, byte, byte),
  fc.tuple(fc.constant(172), between(16, 31), byte, byte),
  fc.tuple(fc.constant(100), between(64, 127), byte, byte),
  fc.tuple(fc.constant(192), fc.constant(168), byte, byte),
  fc.tuple(fc.constant(169), fc.constant(254), byte, byte),
  fc.constant([198, 51, 100, 7]),
);

function spellings([a, b, c, d]) {
  const dotted = [a, b, c, d].join('.');
  const groups = `${(a * 256 + b).toString(16)}:${(c * 256 + d).toString(16)}`;
  const number = ((a * 256 + b) * 256 + c) * 256 + d;
  const ipv4 = [dotted, `${dotted}.`, `${number}`, `0x${number.toString(16)}`, `0${a.toString(8)}.${b}.${c}.${d}`];
  return [
    ...ipv4,
    `::ffff:${dotted}`,
    `[::FFFF:${groups}]`,
    `64:ff9b::${groups}`,
    `::ffff:0:${groups}`,
    `2002:${groups}::1`,
  ];
}

describe('public', () => {
  test('refuses inner addresses however they are spelt, asked for or answered by DNS', () =>
    check(
      fc.property(innerIpv4, names, ports, (bytes, name, port) => {
        for (const address of spellings(bytes)) {
          expect(verdict('public', address, port)).toMatch(/network policy refused/);
          expect(verdict('public', name, port, address)).toMatch(/network policy refused/);
        }
      }),
    ));

  test('allows other addresses in each spelling, documentation and benchmarking ranges too', () => {
    for (const dotted of ['203.0.113.80', '198.18.0.5', '192.0.2.1', '172.32.0.1', '100.128.0.1', '11.0.0.1']) {
      for (const address of [...spellings(dotted.split('.').map(Number)), '2001:db8::1']) {
        expect(verdict('public', 'example.com', 443, address)).toBeUndefined();
      }
    }
  });

  test.each([
    ['::1', 'loopback'],
    ['::', 'reserved'],
    ['::a00:1', 'reserved'],
    ['fe80::1', 'link-local'],
    ['fd12::1', 'private'],
    ['64:ff9b:1::1', 'reserved'],
    ['ff02::1', 'reserved'],
    ['169.254.169.254', 'metadata'],
    ['168.63.129.16', 'metadata'],
    ['100.100.100.200', 'metadata'],
    ['fd00:ec2::254', 'metadata'],
    ['10.9.9.9', 'own'],
  ])('knows %s as %s', (address, kind) => {
    expect(kindOfAddress(canonicalHost(address), OWN)).toBe(kind);
    expect(verdict('public', address, 80)).toBeDefined();
  });
});

describe('an allow list', () => {
  test('lets no listed name lead to an inner address', () =>
    check(
      fc.property(innerIpv4, names, ports, (bytes, name, port) => {
        const allow = [name, `${name}:${port}`, `*.${name.replace(/^\w+\./, '')}`, '*.internal'];
        for (const address of spellings(bytes)) {
          expect(verdict({ allow }, name, port, address)).toBeDefined();
          expect(verdict({ allow }, 'db.internal', port, address)).toBeDefined();
        }
      }),
    ));

  test('allows a written address on its port only, also behind a listed name', () =>
    check(
      fc.property(innerIpv4, between(1, 65534), (bytes, port) => {
        const address = bytes.join('.');
        const policy = { allow: [`${address}:${port}`, 'db.example.com'] };
        expect(verdict(policy, address, port)).toBeUndefined();
        expect(verdict(policy, 'db.example.com', port, address)).toBeUndefined();
        expect(verdict(policy, 'other.example.com', port, address)).toBeDefined();
        expect(verdict(policy, address, port + 1)).toBeDefined();
        expect(verdict(policy, 'db.example.com', port + 1, address)).toBeDefined();
      }),
    ));

  test('matches whole labels, in any case', () =>
    check(
      fc.property(names, (name) => {
        const listed = (entry, host) => !refuseName(rulesOf({ allow: [entry] }, {}), { host: canonicalHost(host) });
        expect(listed(`${name.toUpperCase()}.`, name)).toBe(true);
        expect(listed(`*.${name}`, `A.b.${name}.`)).toBe(true);
        expect([`x${name}`, `x.${name}`, `${name}.x.com`].some((host) => listed(name, host))).toBe(false);
        expect([name, `x${name}`, `a.${name}.x.com`].some((host) => listed(`*.${name}`, host))).toBe(false);
      }),
    ));

  test('takes plainly internal names at their word, and no further', () => {
    const policy = {
      allow: ['localhost:8080', 'db:5432', 'metadata.google.internal', 'bücher.example', '[fd12::1]:80'],
    };
    expect(verdict(policy, 'localhost', 8080, '127.0.0.1')).toBeUndefined();
    expect(verdict(policy, 'db', 5432, '172.18.0.2')).toBeUndefined();
    expect(verdict(policy, 'xn--bcher-kva.example', 443, '192.0.2.1')).toBeUndefined();
    expect(verdict(policy, 'fd12:0::1', 80)).toBeUndefined();
    expect(verdict(policy, 'localhost', 22, '127.0.0.1')).toMatch(/not on the allow list/);
    expect(verdict(policy, 'db', 5432, '127.0.0.1')).toMatch(/loopback/);
    expect(verdict(policy, 'metadata.google.internal', 80, '169.254.169.254')).toMatch(/metadata service/);
  });

  test('tells the guest where to listen', () => {
    expect(routesOf(rulesOf({ allow: ['localhost:81', '10.0.0.5:5432', 'a.example.com:8443'] }, {}))).toEqual({
      ports: [8443],
      addresses: [
        { address: 'localhost', port: 81 },
        { address: '10.0.0.5', port: 5432 },
      ],
    });
  });
});

test('a mirror is reachable on its own port under every policy but none', () => {
  const mirrors = { npm: 'https://nexus.example.com/npm/' };
  const reach = (policy, port, address = '10.1.1.1') => verdict(policy, 'nexus.example.com', port, address, mirrors);
  for (const policy of ['public', { allow: [] }]) {
    expect(reach(policy, 443)).toBeUndefined();
    expect(reach(policy, 22)).toBeDefined();
    expect(reach(policy, 443, '169.254.169.254')).toBeDefined();
  }
  expect(reach('none', 443)).toMatch(/has no network/);
});

test('a canonical host is stable and safe to put in a header', () =>
  check(
    fc.property(
      fc.oneof(fc.string({ unit: 'binary' }), fc.string(), fc.domain(), fc.ipV6(), fc.ipV4Extended()),
      (text) => {
        const host = canonicalHost(text);
        if (host === undefined) return;
        expect(host).toMatch(/^[a-z0-9_.:-]+$/);
        expect(canonicalHost(host)).toBe(host);
      },
    ),
  ));
