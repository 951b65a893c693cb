import { execFileSync } from 'node:child_process';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { commandLine } from '../../src/cli/pass-through.js';
import { printable } from '../../src/cli/print.js';

test('no text can send a control character to the terminal', () => {
  const unit = fc.constantFrom('\x1b', '\x9b', '\x07', '\r', '\n', '\b', '[', ']', '2J', '0;', 'a', '語');
  fc.assert(
    fc.property(fc.string({ unit }), (text) => !/\p{Cc}/u.test(printable(text).replaceAll('\n', ''))),
    { seed: 1, numRuns: 500 },
  );
  expect(printable('\x1b[31mred\x1b[0m\r\n\t語\n')).toBe('red\n\t語\n');
});

test('bash gets each of several words unchanged', () => {
  fc.assert(
    fc.property(fc.array(fc.string(), { minLength: 1 }), (words) => {
      const output = execFileSync('bash', ['-c', commandLine(['printf', '%s\\0', ...words])], { encoding: 'utf8' });
      expect(output.split('\0').slice(0, -1)).toEqual(words);
    }),
    { seed: 1, numRuns: 50 },
  );
});
