import fc from 'fast-check';
import { expect, test } from 'vitest';
import { replaceOnce } from '../../src/agent/tools/replace-once.js';

const edit = (file, oldContent, newContent) =>
  replaceOnce(Buffer.from(file), { path: 'f', oldContent, newContent }).toString();

test('every byte outside the match is kept, whatever the encoding and line ends', () => {
  const bytes = fc.array(fc.constantFrom([13, 10], [10], [13], [0xe9], [0xef, 0xbb, 0xbf], [0], [97]));
  const property = fc.property(bytes, bytes, fc.constantFrom('\n', '\r\n'), (before, after, end) => {
    const around = (text) => Buffer.concat([Buffer.from(before.flat()), Buffer.from(text), Buffer.from(after.flat())]);
    const edited = replaceOnce(around(`<語${end}x>`), { path: 'f', oldContent: '<語\nx>', newContent: '$&\n1\n2' });
    expect(edited).toEqual(around(`$&${end}1${end}2`));
  });
  fc.assert(property, { seed: 4, numRuns: 500 });
});

test('a match may begin or end at a CRLF', () => {
  expect(edit('a\r\nb\r\nc\r\n', '\nb', '')).toBe('a\r\nc\r\n');
  expect(edit('a\r\nb\r\nc\r\n', 'b\n', '')).toBe('a\r\nc\r\n');
  expect(edit('a\r\nb', 'b', 'b\nc')).toBe('a\r\nb\r\nc');
});

test('an edit that spells out CR is taken literally', () => {
  expect(edit('a\r\nb\r\n', 'a\r\n', 'a\n')).toBe('a\nb\r\n');
});

test('overlapping matches count as two', () => {
  expect(() => edit('aaa', 'aa', 'b')).toThrow('more than once');
});
