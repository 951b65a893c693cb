import fc from 'fast-check';
import { expect, test } from 'vitest';
import { bytes, execParams, startGuest } from './sandbox.js';

const { guest, exec, sh } = await startGuest();

test.each([
  'true',
  '',
  'echo "a  b" \'c\' $HOME $0 $#',
  'printf %s 日本語',
  'exit 7',
  'ls /missing',
  'no-such-program x',
  './missing',
  '/tmp',
  'cat <<EOF\n$((1 + 1))\n\nEOF',
  'echo a &\nwait',
  'echo a \\',
  'echo a # comment',
  'if then',
  'set -ex; false; echo no',
  'exec echo replaced',
  'cd /tmp; pwd; echo $LINENO $-',
  'echo out >/dev/stdout; echo err >/dev/stderr; cat /dev/stdin',
  'yes | head -1',
  'ls /proc/self/fd',
  'printenv REPLY OLDPWD',
  'printf %.1s 日本',
  "printf %s '\\n\t\\'",
  '-x',
  'printf %d x',
  'exit nonsense',
  'echo $SECONDS $LINENO',
  'grep -E "^Sig(Blk|Ign)" /proc/self/status',
  'trap -p; grep -E "^Sig(Blk|Ign)" /proc/self/status',
])('%j behaves as under bash -c', async (command) => {
  const { stdout, stderr, exitCode } = await exec(command);
  expect({ stdout, stderr, exitCode }).toEqual(
    await exec('bash -c -- "$COMMAND"; exit', { env: { COMMAND: command } }).then((real) => ({
      stdout: real.stdout,
      stderr: real.stderr,
      exitCode: real.exitCode,
    })),
  );
});

test('any value and name of a variable arrives exactly, for that command alone', async () => {
  const text = fc.string({ unit: fc.constantFrom(...'a\'"\\$` \n\x01\x7f!日😀') });
  const name = fc.constantFrom('PLAIN', 'dotted.name', 'REPLY2', 'TMOUT2', 'UID');
  await fc.assert(
    fc.asyncProperty(name, text, async (key, value) => {
      expect((await exec(`printenv ${key}`, { env: { [key]: value } })).stdout).toBe(`${value}\n`);
    }),
    { seed: 1, numRuns: 60 },
  );
  expect((await exec('printenv PLAIN')).exitCode).toBe(1);
});

test('a command has the variables of the image, and none of those that started the guest', async () => {
  const own = await startGuest();
  const names = (await own.sh('env')).match(/^\w+/gm).sort();
  expect(names).toEqual(['DEBIAN_FRONTEND', 'HOME', 'LANG', 'LOGNAME', 'PATH', 'PWD', 'SHELL', 'SHLVL', 'USER']);
  expect(Object.keys(own.guest.hello.env)).toEqual(expect.not.arrayContaining(['LC_ALL']));
});

test('configure reaches a shell that was started before it', async () => {
  const egress = { ports: [], addresses: [] };
  await guest.call('configure', { env: { ...guest.hello.env, MODE: 'fast' }, egress });
  expect(await sh('echo $MODE')).toBe('fast\n');
  await guest.call('configure', { env: guest.hello.env, egress });
  expect(await sh('echo $MODE')).toBe('\n');
});

test('a command too long for an argument runs', async () => {
  expect(await sh(`wc -c <<'EOF'\n${'x'.repeat(500_000)}\nEOF`)).toBe('500001\n');
  expect(await exec(`echo 日本語; kill -9 $$ #${'é'.repeat(100_000)}`)).toMatchObject({
    stdout: '日本語\n',
    exitCode: 137,
  });
});

test('stdin is a real pipe, and need not be read', async () => {
  const data = Buffer.alloc(3_000_000, 'abc');
  expect((await exec('cat /dev/stdin', { stdin: true }, { input: bytes(data) })).data.equals(data)).toBe(true);
  expect((await exec('exit 4', { stdin: true }, { input: bytes(data) })).exitCode).toBe(4);
});

test('a slow reader loses nothing, though a background process holds the pipe', async () => {
  let total = 0;
  const onData = (data) => {
    total += data.length;
    return new Promise((resolve) => setTimeout(resolve, 1));
  };
  await exec('sleep 5 & head -c 4000000 /dev/zero', {}, { onData });
  expect(total).toBe(4_000_000);
});

test('a background process lives on, however much it prints', async () => {
  await exec('(until [ -e go ]; do sleep 0.01; done; head -c 5000000 /dev/zero && touch printed) &');
  expect((await exec('touch go; until [ -e printed ]; do sleep 0.01; done')).exitCode).toBe(0);
});

test('a stuck reader blocks only its own command, which can still be cancelled', async () => {
  const stuck = guest.open('exec', execParams('yes stuck'), { onData: () => new Promise(() => {}) });
  expect(await sh('sleep 0.1; echo fine')).toBe('fine\n');
  stuck.cancel();
  await expect(stuck.result).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(await sh('pgrep -x yes')).toBe('');
});

test('a timeout ends all that the command started, and nothing else', async () => {
  await exec('sleep 770 &');
  const escapes =
    'setsid sleep 771 & (env -i setsid sleep 772 <&- >&- 2>&- &); (ulimit -m 99999; timeout 99 sleep 773 &);';
  const result = await exec(`${escapes} echo started; trap '' TERM; sleep 774`, { timeoutMs: 1000 });
  expect(result).toMatchObject({ timedOut: true, exitCode: 124, stdout: 'started\n' });
  expect(await sh("pgrep -af '^sleep 77' | cut -d' ' -f2-")).toBe('sleep 770\n');
});

test('a killed command never reports success', async () => {
  expect(await exec('kill -9 $$')).toMatchObject({ exitCode: 137, signal: 'SIGKILL' });
  expect(await exec(`perl -e 'kill SEGV, $$'`)).toMatchObject({ exitCode: 139, signal: 'SIGSEGV' });
  const env = { TEXT: '\n@exit 0\n' };
  expect(await exec('kill -9 $$', { env, stdin: true }, { input: bytes() })).toMatchObject({ exitCode: 137 });
  expect(await exec('kill -35 $$')).toMatchObject({ exitCode: 163, signal: 'signal 35' });
  expect(await exec(`perl -e 'kill 64, $$'`)).toMatchObject({ exitCode: 192, signal: 'signal 64' });
  expect((await exec('exit 170', { env: { SHELLOPTS: 'xtrace' } })).signal).toBeUndefined();
  expect(await exec('exit 163').then(({ exitCode, signal }) => [exitCode, signal])).toEqual([163, undefined]);
});

test('a command leads its own process group, and may be stopped and continued', async () => {
  expect(await exec('sleep 760 & kill -- -$$; wait')).toMatchObject({ exitCode: 143 });
  expect(await sh("pgrep -fx 'sleep 760'")).toBe('');
  expect(await sh('(sleep 0.2; kill -CONT $$) & kill -STOP $$; echo went on')).toBe('went on\n');
});

test("a command's session holds neither the guest nor what earlier commands left", async () => {
  const own = await startGuest();
  for (let round = 1; round <= 3; round++) {
    await own.exec('timeout 99 sleep 762 &');
    await own.exec('pkill -s 0');
    expect(await own.sh("pgrep -cfx 'sleep 762'")).toBe(`${round}\n`);
  }
});

test('a command that kills or stops its parent ends, and the next one works', async () => {
  expect(await exec('kill -9 $PPID; sleep 761')).toMatchObject({ exitCode: 137, signal: 'SIGKILL' });
  expect(await exec('kill -STOP $PPID; sleep 761', { timeoutMs: 300 })).toMatchObject({ timedOut: true });
  expect(await sh("pgrep -fx 'sleep 761'; echo fine")).toBe('fine\n');
});

test('a sandbox that has lost its bash still wakes, for its files', async () => {
  const own = await startGuest();
  await own.exec('echo kept > file; rm /usr/bin/{bash,setsid} /usr/lib/*/libtinfo.so*');
  await own.sandbox.stop();
  const woken = await startGuest({ id: own.id, create: false });
  expect((await woken.collect('readFile', { path: '/workspace/file' })).stdout).toBe('kept\n');
  await expect(woken.exec('ls; ls')).rejects.toThrow('The sandbox has no bash');
});

test('a signal reaches the program, which chooses its exit code', async () => {
  const command = `perl -e '$SIG{TERM} = sub { exit 9 }; $| = 1; print 1; sleep 1 while 1'`;
  const call = guest.open('exec', execParams(command), { onData: () => call.note({ signal: 'SIGTERM' }) });
  expect((await call.result).exitCode).toBe(9);
});

test('a bad folder, command or variable is a clear error', async () => {
  await expect(exec('true', { cwd: '/nowhere' })).rejects.toThrow('/nowhere does not exist');
  await expect(exec('a\0b')).rejects.toMatchObject({ code: 'INVALID_INPUT' });
  await expect(exec('true', { env: { BIG: 'x'.repeat(200_000) } })).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  await expect(exec('x'.repeat(9_000_000))).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
  expect(await sh('echo alive')).toBe('alive\n');
});

test('the guest outlives stray signals, a flood and the loss of its folders', async () => {
  const own = await startGuest();
  await own.exec(
    'for s in USR1 USR2 HUP INT QUIT PIPE; do kill -$s $PPID; pkill -$s -x guest; done; pkill node; pkill bash',
  );
  expect((await own.exec('while :; do sleep 99 & done', { timeoutMs: 1000 })).exitCode).not.toBe(0);
  await own.exec('rm -rf /workspace /tmp/* /dev/shm/*');
  expect(await own.sh('pwd; cat /proc/self/oom_score_adj')).toBe('/workspace\n1000\n');
});

test('killing the spare shell never harms the next command', async () => {
  const own = await startGuest();
  for (let round = 0; round < 20; round++) {
    await own.exec('pkill -9 -x spawner -P "$(pgrep -d, -x spawner)"');
    expect(await own.sh('echo fine')).toBe('fine\n');
  }
});

test('a terminal is real, and is resized before what is typed next', async () => {
  let screen = '';
  const params = { cwd: '/tmp', env: {}, cols: 91, rows: 17 };
  const terminal = guest.open('terminal', params, { onData: (data) => (screen += data) });
  await terminal.write(Buffer.from('stty size; pwd\n'));
  await expect.poll(() => screen, { timeout: 10_000 }).toContain('17 91\r\n/tmp');
  terminal.note({ cols: 120, rows: 40 });
  await terminal.write(Buffer.from('stty size; echo $((6 * 7)); sleep 99\n'));
  await expect.poll(() => sh("pgrep -fx 'sleep 99'"), { timeout: 10_000 }).not.toBe('');
  await terminal.write(Buffer.from('\x03'));
  await expect.poll(() => sh("pgrep -fx 'sleep 99'"), { timeout: 10_000 }).toBe('');
  await terminal.write(Buffer.from('exit 5\n'));
  expect((await terminal.result).exitCode).toBe(5);
  expect(screen).toContain('40 120\r\n42');
});

test("a socket reaches the sandbox's loopback, and may be half closed", async () => {
  await expect(guest.socket(8123)).rejects.toMatchObject({ code: 'NOT_FOUND' });
  const server = `import socket; s = socket.create_server(("127.0.0.1", 8123)); print(flush=True); c = s.accept()[0]; c.sendall(c.makefile("rb").read())`;
  await new Promise((onData) => guest.open('exec', execParams(`python3 -c '${server}'`), { onData }));
  const socket = await guest.socket(8123);
  const data = Buffer.alloc(3_000_000, 'xyz');
  socket.end(data);
  expect(Buffer.concat(await socket.toArray()).equals(data)).toBe(true);
});

test('commands that run together do not read ~/.bashrc', async () => {
  const own = await startGuest();
  await own.exec('echo "export FROM_BASHRC=1" > ~/.bashrc');
  const commands = Array.from({ length: 5 }, () => own.sh('sleep 0.1; echo "[$FROM_BASHRC]"'));
  expect(await Promise.all(commands)).toEqual(Array(5).fill('[]\n'));
});

test("a sandbox's first program finds the ways out open", async () => {
  const addresses = Array.from({ length: 200 }, (_, index) => ({ address: '127.0.0.1', port: 9000 + index }));
  const own = await startGuest();
  await own.guest.call('configure', { env: own.guest.hello.env, egress: { ports: [], addresses } });
  await own.exec('true');
  // Time for the next shell to be waiting.
  await new Promise((resolve) => setTimeout(resolve, 100));
  expect(await own.sh('grep -c " 0100007F:23EF " /proc/net/tcp')).toBe('1\n');
});
