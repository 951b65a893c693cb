import { randomBytes } from 'node:crypto';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { skillFolder, writeTree } from '../support/folders.js';
import { openCli, statuses } from './run-cli.js';

const cli = openCli();

describe('the command', () => {
  test.each([
    ['one word is a shell line', ['echo a | tr a b; echo $((1 + 2))'], 'b\n3\n'],
    [
      'several words stay whole',
      ['printf', '%s|', 'a  b', "it's", '$HOME', '', '*', '--json'],
      "a  b|it's|$HOME||*|--json|",
    ],
  ])('%s', async (_name, words, stdout) => {
    expect(await cli.run(['run', '--', ...words])).toMatchObject({ code: 0, stdout, stderr: '' });
  });

  test('keeps its streams apart, and its exit code', async () => {
    const result = await cli.run(['run', '--', 'echo out; echo err >&2; exit 7']);
    expect(result).toMatchObject({ code: 7, stdout: 'out\n', stderr: 'err\n' });
  });

  test('gets stdin and gives output byte for byte', async () => {
    const input = randomBytes(3_000_000);
    expect((await cli.ok(['run', '--', 'cat'], { input })).bytes.equals(input)).toBe(true);
  });

  test('ends though stdin stays open', async () => {
    expect((await cli.ok(['run', '--', 'echo done'], { input: 'open' })).stdout).toBe('done\n');
  });

  test('is told how to get more time, on a line of its own', async () => {
    const command = 'printf half >&2; sleep 99';
    const { code, stderr } = await cli.run(['run', '--timeout', '2', '--', command]);
    expect([code, stderr]).toEqual([124, expect.stringMatching(/^half\nwarmbox: .*--timeout\.\n$/)]);
    const onScreen = await cli.onTerminal(`warmbox run -- 'printf half; kill $$'`).ended;
    expect(onScreen.stdout).toMatch(/half\r\n.*warmbox: The command ended/);
  });

  test('holds its chat, and a second one is told how to share it', async () => {
    const first = cli.begin(['run', '--chat', 'held', '--', 'echo started; cat'], { input: 'open' });
    await first.printed('started');
    const args = ['run', '--chat', 'held', '--', 'true'];
    expect(await cli.run(args, { env: { WARMBOX_BUSY_WAIT_SECONDS: '0.1' } })).toMatchObject({
      code: 125,
      stderr: expect.stringMatching(`pid ${first.child.pid}.*warmbox serve`),
    });
    first.child.stdin.end();
    await cli.ok(args);
  });

  test('is held back by a slow reader, and stops quietly when the reader leaves', async () => {
    const { child, ended, printed } = cli.begin([
      'run',
      '--',
      'echo started >&2; head -c 500M /dev/zero; echo end >&2',
    ]);
    child.stdout.pause();
    await printed('started');
    await new Promise((resolve) => setTimeout(resolve, 700));
    child.stdout.destroy();
    expect(await ended).toMatchObject({ code: 141, stderr: 'started\n' });
  });

  test('sees attachments, variables and masked secrets', async () => {
    const file = join(writeTree({ 'a b.txt': 'attached\n' }), 'a b.txt');
    const flags = ['--attach', file, '-e', 'A=x=y', '-e', 'B', '--secret', 'TOKEN', '--cwd', 'user_files'];
    const env = { B: 'inherited', TOKEN: 'hunter2-hunter2' };
    const { stdout } = await cli.ok(['run', ...flags, '--', 'cat "a b.txt"; echo $A $B $TOKEN ${#TOKEN}'], { env });
    expect(stdout).toBe('attached\nx=y inherited *** 15\n');
  });
});

describe('setup', () => {
  test('runs once for a chat, with a reason for each step, and lists no skill or app', async () => {
    const skill = skillFolder('notes', { 'entrypoint.sh': 'echo ran >> /workspace/runs' });
    const args = [
      'run',
      '--chat',
      'kept',
      '--skill',
      skill,
      '--startup',
      'export MODE=fast',
      '--',
      'cat runs; echo $MODE',
    ];
    const first = await cli.ok(args);
    expect(first.stderr).toMatch(/startup script: ran in .*\n[\s\S]*notes entrypoint: ran in /);
    const second = await cli.ok(args);
    expect(second.stdout).toBe('ran\nfast\n');
    expect(second.stderr).toMatch(
      /startup script: skipped \(already ran\)\n.*notes entrypoint: skipped \(already ran\)/,
    );
    expect(await cli.json(['skill', 'list'])).toEqual([]);
    expect(await cli.json(['app', 'list'])).toEqual([]);
  });

  test("shows a failed step's log without control sequences, and still runs the command", async () => {
    const startup = String.raw`printf '\033]0;title\007\033[2Jone\n10%%\r99%%\n'; exit 3`;
    const { stdout, stderr } = await cli.ok(['run', '-q', '--startup', startup, '--', 'echo after']);
    expect(stdout).toBe('after\n');
    expect(stderr).toMatch(/^✗ startup script: failed in .* \(exit code 3\)\n {2}│ one\n {2}│ 99%\n$/);
  });

  test('leaves stdin for the command', async () => {
    const result = await cli.json(['run', '--startup', 'cat; echo after', '--', 'cat'], { input: 'mine' });
    expect(result).toMatchObject({ stdout: 'mine', report: { steps: [{ status: 'ran', log: 'after\n' }] } });
  });

  test('takes a startup file from Windows for the same script', async () => {
    const folder = writeTree({ 'a.sh': 'echo é\n', 'b.sh': Buffer.from('\uFEFFecho é\r\n', 'utf16le') });
    const turn = (file) => cli.json(['run', '--chat', 'file', '--startup-file', join(folder, file), '--', 'true']);
    expect((await turn('b.sh')).report.steps).toMatchObject([{ status: 'ran', log: 'é\n' }]);
    expect(statuses(await turn('a.sh'))).toEqual(['skipped']);
  });
});

test.each([
  ['a step', ['--startup', 'sleep 999', '--', 'true'], 'running'],
  ['the command', ['--', 'echo started; sleep 999'], 'started'],
])('Ctrl-C during %s removes the temporary chat', async (_name, args, sign) => {
  const before = await cli.json(['chat', 'list']);
  const { child, ended, printed } = cli.begin(['run', ...args]);
  await printed(sign);
  child.kill('SIGINT');
  expect((await ended).code).toBe(130);
  expect(await cli.json(['chat', 'list'])).toEqual(before);
  expect(await cli.json(['gc'])).toMatchObject({ sandboxes: 0 });
});

test.each([
  [['run'], 2, 'INVALID_INPUT', "missing required argument 'command'"],
  [['run', '--app', 'a', '--skill', 'b', '--', 'true'], 2, 'INVALID_INPUT', 'cannot be used with'],
  [['run', '--timeout', '5m', '--', 'true'], 2, 'INVALID_INPUT', 'with no unit'],
  [['run', '--app', 'absent', '--', 'true'], 125, 'NOT_FOUND', 'absent'],
  [['run', '--skill', 'absent', '--', 'true'], 125, 'NOT_FOUND', 'absent'],
  [['run', '--attach', 'absent.csv', '--', 'true'], 125, 'NOT_FOUND', 'absent.csv'],
  [['run', '--secret', 'ABSENT', '--', 'true'], 125, 'INVALID_INPUT', 'Export it first'],
  [['run', '--secret', 'A=hunter2', '--', 'true'], 125, 'INVALID_INPUT', 'takes a name alone'],
  [['skil'], 2, 'INVALID_INPUT', 'Did you mean skill?'],
])('%j is refused', async (args, exitCode, code, words) => {
  const result = await cli.run(['--json', ...args]);
  expect(result).toMatchObject({ code: exitCode, stderr: '' });
  expect(JSON.parse(result.stdout)).toEqual({ error: { code, message: expect.stringContaining(words) } });
});
