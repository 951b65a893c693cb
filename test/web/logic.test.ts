import fc from 'fast-check';
import { expect, test } from 'vitest';
import { formOf, inputOf } from '../../src/web/apps/app-form.js';
import { readTurns } from '../../src/web/chats/turn-pages.js';
import { formatBytes, formatDuration } from '../../src/web/format.js';
import { chatPath } from '../../src/web/paths.js';
import { packagesOf } from '../../src/web/skills/packages.js';
import { terminalText } from '../../src/web/ui/terminal-text.js';
import { keepUp } from '../../src/web/workspace/keep-up.js';

const seeded = { seed: 5, numRuns: 200 };

test('pages of turns hold every turn once, with all its messages', async () => {
  const pageOf =
    (all) =>
    async ({ before, limit }) =>
      all.filter(({ id }) => !before || id < before).slice(-limit);
  const property = fc.asyncProperty(
    fc.array(fc.nat(2), { maxLength: 40, size: 'max' }),
    fc.integer({ min: 1, max: 6 }),
    async (counts, size) => {
      const turns = counts.map((count, index) => {
        const id = `${100 + index}`;
        return {
          id,
          report: { id },
          messages: Array.from({ length: count }, (_, n) => ({ id: `${id}-${n}`, turnId: id })),
        };
      });
      const chat = {
        history: pageOf(turns.map((turn) => turn.report)),
        messages: pageOf(turns.flatMap((turn) => turn.messages)),
      };
      const read = [];
      for (let cursor = {}; cursor; ) {
        const page = await readTurns(chat, cursor, size);
        read.unshift(...page.turns);
        cursor = page.earlier;
      }
      expect(read).toEqual(turns);
    },
  );
  await fc.assert(property, seeded);
});

test('any chat id survives its URL', () => {
  const property = fc.property(
    fc.oneof(fc.string({ unit: 'grapheme' }), fc.constantFrom('..', '%2F', 'a&b=c#d')),
    (id) => {
      expect(new URL(chatPath('app', id), 'http://localhost').searchParams.get('id')).toBe(id);
    },
  );
  fc.assert(property, seeded);
});

test('an app that is opened and saved stays as it was', () => {
  const settings = {
    id: 'app',
    startupScript: ' echo \n',
    skills: ['a', `b@${'0'.repeat(24)}`],
    env: { EMPTY: '', LINES: ' a\nb ' },
    network: { allow: [] },
    limits: { memoryMb: 64, cpus: 0.5, processes: 32, diskMb: 16, commandSeconds: 1, outputKb: 1 },
    image: 'python:3',
    setupTimeoutSeconds: 600,
    spares: 0,
    snapshot: true,
    instructions: 'Be brief.',
  };
  const form = formOf({ ...settings, secretNames: ['TOKEN'], updatedAt: 0 });
  expect(inputOf(form)).toEqual({ ...settings, secrets: { TOKEN: null } });
  expect(() => inputOf({ ...form, env: [...form.env, ...form.env] })).toThrow('EMPTY is set twice');
  expect(() => inputOf({ ...form, spares: 'two' })).toThrow('spares');
});

test('a drop is split into its archives and folders, unless it is the files of one skill', async () => {
  const names = (...paths) =>
    packagesOf(paths.map((path) => ({ path, file: new File([], path) }))).map(({ name }) => name);
  expect(names('./a.zip', '/b/SKILL.md', '/b/x/y', '/c/SKILL.md')).toEqual(['a.zip', 'b', 'c']);
  expect(names('./SKILL.md', './run.sh', '/scripts/x.py')).toEqual(['skill']);
  const [huge] = packagesOf([{ path: 'huge/model.bin', file: { size: 2 ** 30 } }]);
  await expect(huge.archive()).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test('a log loses its colours and the earlier states of a progress bar', () => {
  expect(terminalText('\x1b[31mred\x1b[0m\r\n10%\r50%\r100%\n\nend')).toBe('red\n100%\n\nend');
});

test('figures round into the next unit', () => {
  const durations = [0.24, 999.7, 59_990, 3_599_900].map(formatDuration);
  expect(durations).toEqual(['0.2 ms', '1 s', '1 min 0 s', '1 h 0 min']);
  expect([0, 1023, 1536].map(formatBytes)).toEqual(['0 B', '1023 B', '1.5 KiB']);
});

test('a screen that falls behind gets a little output whole, and only the end of a flood', () => {
  const shownOf = (pieces) => {
    const shown = [];
    const waiting = [];
    const write = keepUp((data, drawn) => waiting.push([data[0], drawn]));
    for (let piece = 0; piece < pieces; piece++) write(new Uint8Array(128 * 1024).fill(piece));
    for (const [piece, drawn] of waiting) {
      shown.push(piece);
      drawn();
    }
    return shown;
  };
  expect(shownOf(4)).toEqual([0, 1, 2, 3]);
  expect(shownOf(100)).toEqual([0, 96, 97, 98, 99]);
});
