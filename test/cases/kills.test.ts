import { expect, test } from 'vitest';
import { throughEachFront, useFront } from './fronts/index.js';
import { createGate } from './gate.js';

const hog = `python3 -c 'import time; held = b"x" * (300 << 20); time.sleep(50)'`;
// Each fills the limit and stays. Even with no limit there would be only 256 processes.
const flood = `perl -e 'fork for 1..8; sleep 999'`;
const lastingFlood = `perl -e 'close STDOUT; close STDERR; $first = $$; fork for 1..8; sleep($$ == $first ? 1 : 999)'`;

throughEachFront((kind) => {
  const front = useFront(kind);

  test.each([
    ['SIGKILL', 'kill -KILL $$', 137, /SIGKILL/],
    ['SIGTERM', 'kill -TERM $$', 143, /SIGTERM/],
    ['a real-time signal', 'kill -35 $$', 163, /signal 35/],
    ['a crash', `python3 -c 'import ctypes; ctypes.string_at(0)'`, 139, /SIGSEGV/],
    ['the memory limit', hog, 137, /the memory limit of 100 MB/],
  ])(
    'a step or command ended by %s fails and says why, and the next one works',
    async (_name, script, exitCode, why) => {
      const chat = await front.chatWith({
        startupScript: `[ -e tried ] && exit; touch tried; ${script}`,
        limits: { memoryMb: 100 },
      });
      const reason = expect.stringMatching(why);
      expect(await chat.run(`printf 'half a line' >&2; ${script}`)).toMatchObject({
        steps: [{ status: 'failed', reason }],
        exitCode,
        reason,
      });
      expect(await chat.run('echo next')).toMatchObject({ steps: [{ status: 'ran' }], stdout: 'next\n', exitCode: 0 });
    },
  );

  test.each([
    ['pkill node', 'node -e "setTimeout(() => {}, 999_000)" & sleep 0.2; pkill node; pkill -9 node'],
    ['kill -9 -1', 'kill -9 -1'],
    ['a flood of processes', flood, { timeoutSeconds: 1 }],
    ['a flood that outlives its command', lastingFlood, { warning: /process limit, so \d+ processes \(perl\)/ }],
  ])(
    'after %s the chat works on its next call, with its files, and another chat never notices',
    async (_name, command, { timeoutSeconds, warning } = {}) => {
      const { url, network, reached, open } = await createGate();
      const chat = await front.chatWith({ startupScript: 'echo set up >> notes', limits: { processes: 64 }, network });
      const bystander = chat.sibling('other').output(`node -e 'fetch("${url}").then(() => console.log("unharmed"))'`);
      await reached;
      await chat.output('echo mine >> notes');
      await chat.run(command, { timeoutSeconds });
      expect(await chat.run('cat notes | cat')).toMatchObject({
        steps: [{ status: 'skipped' }],
        stdout: 'set up\nmine\n',
        exitCode: 0,
        // Where the owner ends with each call, so does the flood.
        warnings: warning && front.ownerLives ? [expect.stringMatching(warning)] : [],
      });
      open();
      expect(await bystander).toBe('unharmed\n');
    },
  );
});
