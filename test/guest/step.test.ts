import { expect, test } from 'vitest';
import { startGuest } from './sandbox.js';

const { guest, exec, step, sh, collect } = await startGuest();

test('the log holds both streams in order, and stdin is empty', async () => {
  const result = await step('echo one; echo two >/dev/stderr; cat; read -p "Go? " x; echo three; exit 3');
  expect(result).toMatchObject({ exitCode: 3, stdout: 'one\ntwo\nthree\n', timedOut: false });
  expect((await step('exec </dev/tty')).exitCode).toBe(1);
});

test.each([
  ['its end', 'export A=1'],
  ['exit', 'export A=1; exit 0'],
  ['its own exit trap', 'trap "echo bye" EXIT; export A=1'],
  ['exit in a function, with its own trap', 'f() { export A=1; exit; }; trap : EXIT; f'],
  ['exec', 'export A=1; exec true'],
  ['a redirecting exec', 'exec > >(tee /tmp/log) 2>&1; export A=1'],
  ['strict mode', 'set -euxo pipefail -C; export A=1'],
  ['an exit in a subshell', 'export A=1; trap : EXIT; (sleep 0.01; export A=2; exit 0) &'],
  ['its own debug trap', 'trap : DEBUG; export A=1; exit'],
  ['CRLF and a BOM', '\uFEFFexport A=1\r\ncd /tmp\r\n'],
])('exports survive %s', async (_name, script) => {
  const { exitCode, exports } = await step(script);
  expect({ exitCode, exports }).toEqual({ exitCode: 0, exports: { A: '1' } });
});

test('capturing exports changes nothing that a script sees', async () => {
  const script = [
    'mkdir -p /tmp/made && echo $_',
    'false | true; echo ${PIPESTATUS[@]}',
    '[[ ${BASH_SOURCE[0]} == "$0" ]] && echo main $# $LINENO',
    'trap "echo bye \\$?" EXIT',
    '(exit 6); exit',
  ].join('\n');
  const expected = { exitCode: 6, stdout: '/tmp/made\n1 0\nmain 0 3\nbye 6\n' };
  expect(await step(script, { captureExports: false })).toMatchObject(expected);
  expect(await step(script)).toMatchObject(expected);
});

test('a script file needs no exec bit, and may have CRLF', async () => {
  await exec("printf 'echo $0\\r\\necho A=1 >>$WARMBOX_ENV\\r\\necho up >>$WARMBOX_ON_WAKE\\r\\n' >/tmp/e.sh");
  const params = { script: { path: '/tmp/e.sh' }, cwd: '/tmp/a/b', mkdirs: ['/tmp/a/b'], captureExports: false };
  expect(await step('', params)).toMatchObject({ stdout: '/tmp/e.sh\n', envFile: 'A=1\n', onWake: 'up\n' });
});

test('processes left running are named, and live on', async () => {
  const { leftRunning } = await step('setsid sleep 881 & until pgrep -fx "sleep 881"; do :; done');
  expect(leftRunning).toEqual(['sleep 881']);
  expect(await sh('pgrep -cfx "sleep 881"')).toBe('1\n');
});

test('a timeout keeps the log and leaves nothing', async () => {
  const result = await step('setsid sleep 999 & echo started; sleep 999', { timeoutMs: 1000 });
  expect(result).toMatchObject({ timedOut: true, stdout: 'started\n', leftRunning: [] });
  expect(await sh('pgrep -fx "sleep 999"; ls -A /dev/shm')).toBe('');
});

test('FIFOs in place of its files do not hang a step', async () => {
  expect(await step('rm $WARMBOX_ENV; mkfifo $WARMBOX_ENV')).toMatchObject({ exitCode: 0, envFile: '' });
});

test("the profile is read past .bashrc's early return", async () => {
  const readProfile = () => collect('readProfile', { env: guest.hello.env });
  await exec('rm -f ~/.profile ~/.bashrc');
  expect((await readProfile()).exports).toEqual({});
  await exec(`echo '. ~/.bashrc; export FIRST=1' >~/.profile; cat >~/.bashrc <<'EOF'
case $- in *i*) ;; *) return;; esac
[ -z "$PS1" ] && return
echo noise; read answer
export PATH=/opt/tool:$PATH
EOF`);
  expect((await readProfile()).exports).toEqual({ FIRST: '1', PATH: `/opt/tool:${guest.hello.env.PATH}` });
  await exec("echo 'kill -9 $$' >~/.profile");
  expect((await readProfile()).warning).toContain('ended the shell');
});
