import { execFileSync } from 'node:child_process';
import { expect, test } from 'vitest';
import { skillFolder } from '../support/folders.js';
import { openCli } from './run-cli.js';

const cli = openCli();

test('a shell has its size, follows a resize, takes Ctrl-C itself and leaves the terminal as it was', async () => {
  await cli.ok(['run', '--chat', 'c', '--', 'true']);
  const { child, printed, ended, text } = cli.onTerminal(
    'tty; before=$(stty -g); warmbox chat shell c; echo "exit=$?"; [ "$before" = "$(stty -g)" ] && echo restored',
  );
  await printed(/workspace.*[#$] /);
  child.stdin.write('stty size\r');
  await printed('30 100');

  execFileSync('stty', ['-F', /\/dev\/pts\/\d+/.exec(text('stdout'))[0], 'cols', '77']);
  child.stdin.write(`bash -c 'until stty size | grep 77; do sleep 0.05; done; exec sleep 999'\r`);
  await printed('30 77');
  child.stdin.write('\x03');
  await printed(/30 77[\s\S]*workspace.*[#$] /);
  child.stdin.write('exit 5\r');
  expect((await ended).stdout).toMatch(/exit=5\s+restored/);
});

test("a draft's entrypoint runs only when it is typed", async () => {
  await cli.ok(['skill', 'publish', skillFolder('typed', { 'entrypoint.sh': 'touch made' })]);
  const { child, printed, ended } = cli.onTerminal('warmbox skill edit typed');
  await printed(/[#$] /);
  child.stdin.write('test -e made; a=$?; bash entrypoint.sh; test -e made; echo "before=$a after=$?"; exit\r');
  expect((await ended).stdout).toMatch(/before=1 after=0[\s\S]*The draft is kept/);
});

test("the end of a running step's log is shown live, and Ctrl-C ends it", async () => {
  const { child, printed, ended } = cli.onTerminal(
    String.raw`warmbox run --startup 'seq 100; printf "\033]0;title\007last words\n"; sleep 999' -- true`,
  );
  await printed(/startup script: running[\s\S]*│ 100[\s\S]*│ last words/);
  child.stdin.write('\x03');
  const { code, stdout } = await ended;
  expect(code).toBe(130);
  expect(stdout).not.toContain('title');
});
