import { beforeAll, expect, test } from 'vitest';
import { throughEachFront, useFront } from './fronts/index.js';

const outputs = [
  ['a character split across writes', String.raw`printf '\346\227'; sleep 0.1; printf '\245本語\n'`, '日本語\n'],
  ['blank lines', String.raw`printf '\n\none\n\n \ntwo\n\n\n'`, '\n\none\n\n \ntwo\n\n\n'],
  ['no final newline', 'printf end', 'end'],
];

const scripts = [
  ['a here-document', "cat <<END\n$((1 + 1))\nEND\ncat <<'END'\n$x \\\nEND", '2\n$x \\\n', 0],
  ['a trailing &', 'echo one; sleep 999 &', 'one\n', 0],
  ['a trailing backslash', 'echo one \\', 'one \\\n', 0],
  ['a trailing comment', 'echo one # note', 'one\n', 0],
  ['exit', 'echo one; exit 7; echo two', 'one\n', 7],
  ['exec', 'exec echo one; echo two', 'one\n', 0],
  ['exec that redirects', 'echo one; exec >/dev/null 2>&1; echo two', 'one\n', 0],
  ['cd', 'cd /tmp; pwd', '/tmp\n', 0],
  ['set -e', 'set -e; echo one; false; echo two', 'one\n', 1],
];

throughEachFront((kind) => {
  const front = useFront(kind);
  let chat;
  beforeAll(async () => {
    chat = await front.chatWith();
  });

  /** Makes `script` the chat's next startup script. */
  const startWith = (script) => front.saveApp({ id: chat.app, startupScript: script });

  test.each(outputs)('output with %s is exact, in streams and in a log', async (_name, script, text) => {
    await startWith(script);
    const { stdout, stderr, live = { stdout, stderr } } = await chat.run(`${script}; { ${script}; } >&2`);
    expect([stdout, stderr, live.stdout, live.stderr]).toEqual([text, text, text, text]);
    expect((await chat.lastTurn()).steps[0].log).toBe(text);
  });

  test.each(scripts)(
    '%s works as under bash -c, and leaves the next command alone',
    async (_name, script, text, exitCode) => {
      await startWith(script);
      const step = exitCode === 0 ? { status: 'ran' } : { status: 'failed', reason: `exit code ${exitCode}` };
      expect(await chat.run(script)).toMatchObject({
        steps: [{ ...step, log: text }],
        stdout: text,
        stderr: '',
        exitCode,
      });
      expect(await chat.output('false; pwd')).toBe('/workspace\n');
    },
  );
});
