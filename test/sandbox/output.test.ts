import { isUtf8 } from 'node:buffer';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { keepTail, maskSecrets } from '../../src/sandbox/output.js';

const text = (options) => fc.string({ unit: fc.constantFrom('a', 'b', 'é', '日', '😀'), ...options });
const size = fc.integer({ min: 1, max: 12 });

function cut(whole, bytes) {
  const data = Buffer.from(whole);
  return Array.from({ length: Math.ceil(data.length / bytes) }, (_, at) => data.subarray(at * bytes, (at + 1) * bytes));
}

function mask(secrets, chunks) {
  const masker = maskSecrets(secrets);
  return [...chunks.map((chunk) => masker.push(chunk)), masker.flush()];
}

test('secrets are masked, overlapping ones and those printed with CRLF too', () => {
  const pieces = mask(['abc', 'bcde', 'x\ny', ''], cut('1 abc 2 abcde 3 x\r\ny ab', 2));
  expect(pieces.join('')).toBe('1 *** 2 *** 3 *** ab');
});

test('output that cannot become a secret is not held back', () => {
  expect(String(maskSecrets(['a-long-secret']).push(Buffer.from('Name? ')))).toBe('Name? ');
});

test('masking does not depend on chunks, leaves no secret and splits no character', () => {
  const secrets = fc.array(text({ minLength: 1, maxLength: 3 }), { maxLength: 3 });
  const property = fc.property(secrets, text({ maxLength: 40, size: 'max' }), size, (hidden, output, bytes) => {
    const pieces = mask(hidden, cut(output, bytes));
    expect(pieces.every((piece) => isUtf8(piece))).toBe(true);
    expect(pieces.join('')).toBe(mask(hidden, [Buffer.from(output)]).join(''));
    for (const secret of hidden) expect(pieces.join('')).not.toContain(secret);
    if (!hidden.some((secret) => output.includes(secret))) expect(pieces.join('')).toBe(output);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('the tail is the longest end of whole characters that fits', () => {
  const property = fc.property(text({ maxLength: 30 }), size, fc.nat(20), (output, bytes, limit) => {
    const tail = keepTail(limit);
    for (const chunk of cut(output, bytes)) tail.push(chunk);
    const characters = [...output];
    while (Buffer.byteLength(characters.join('')) > limit) characters.shift();
    expect([tail.text(), tail.truncated]).toEqual([characters.join(''), Buffer.byteLength(output) > limit]);
  });
  fc.assert(property, { seed: 2, numRuns: 1000 });
});
