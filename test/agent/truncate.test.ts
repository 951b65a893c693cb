import fc from 'fast-check';
import { expect, test } from 'vitest';
import { truncate } from '../../src/agent/truncate.js';

const texts = fc.string({ unit: fc.constantFrom('a', '\n', '\r\n', 'é', '語', '😀'), maxLength: 60 });

test('what is kept is an exact start or end within the bounds, and a cut is always reported', () => {
  const sides = fc.constantFrom('head', 'tail');
  const bounds = fc.record({ lines: fc.integer({ min: 1, max: 9 }), bytes: fc.integer({ min: 4, max: 80 }) });
  const property = fc.property(texts, sides, bounds, (text, keep, { lines, bytes }) => {
    const shown = truncate(text, keep, { lines, bytes });
    expect(keep === 'head' ? text.startsWith(shown.text) : text.endsWith(shown.text)).toBe(true);
    expect(Buffer.byteLength(shown.text)).toBeLessThanOrEqual(bytes);
    expect(shown.text.replace(/\n$/, '').split('\n').length).toBeLessThanOrEqual(lines);
    expect(shown.cut === 'nothing').toBe(shown.text === text);
    expect(shown.text === '').toBe(text === '');
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});
