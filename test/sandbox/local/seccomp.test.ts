import fc from 'fast-check';
import { expect, test } from 'vitest';
import { seccompFilter } from '../../../src/sandbox/drivers/local/seccomp.js';

const ALLOW = 0x7fff0000;
const errno = (number) => 0x50000 + number;

/** Runs a filter as the kernel would, so that the other architecture's is tested too. */
function verdict(filter, audit, call, argument = 0) {
  let value = 0;
  for (let at = 0; ; at += 8) {
    const [code, operand] = [filter.readUInt16LE(at), filter.readUInt32LE(at + 4)];
    if (code === 0x06) return operand;
    if (code === 0x20) value = { 0: call, 4: audit, 16: argument }[operand];
    else at += 8 * filter[at + ({ 21: value === operand, 53: value >= operand, 69: value & operand }[code] ? 2 : 3)];
  }
}

test.each([
  ['x64', 0xc000003e, { read: 0, clone: 56, mount: 165, fchownat: 260, socket: 41 }],
  ['arm64', 0xc00000b7, { read: 63, clone: 220, mount: 40, fchownat: 54, socket: 198 }],
])('the filter for %s', (architecture, audit, calls) => {
  const filter = seccompFilter(architecture);
  expect(verdict(filter, audit, calls.read)).toBe(ALLOW);
  expect(verdict(filter, audit, calls.mount)).toBe(errno(1));
  expect(verdict(filter, audit, calls.fchownat)).toBe(errno(0));
  expect(verdict(filter, audit, calls.socket, 2)).toBe(ALLOW);
  expect(verdict(filter, audit, calls.socket, 40)).toBe(errno(97));
  expect(verdict(filter, audit, calls.clone, 0x3d0f00)).toBe(ALLOW);
  const property = fc.property(fc.nat(), fc.nat(600), (flags, call) => {
    expect(verdict(filter, audit, calls.clone, flags | 0x10000000)).toBe(errno(1));
    expect(verdict(filter, 0x40000003, call, flags)).toBe(errno(38));
    expect(verdict(filter, audit, call | 0x40000000, flags)).toBe(errno(38));
  });
  fc.assert(property, { seed: 1 });
});

test('an unknown architecture is refused, not left unfiltered', () => {
  expect(() => seccompFilter('riscv64')).toThrow('docker driver');
});
