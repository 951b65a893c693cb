import { once } from 'node:events';
import { existsSync, openSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:net';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { tempFolder } from '../../support/folders.js';
import { users } from '../../support/ordinary-user.js';
import { startOwner } from './owner.js';

const CANARY = `canary${process.pid}x${Date.now()}`;

describe.each(users)('a sandbox of %s', (_, makeUser) => {
  const user = makeUser();
  const inherited = join(tempFolder(), 'inherited');
  let owner;

  beforeAll(async () => {
    writeFileSync(join(user.home, 'secret'), CANARY);
    // Past a gap in the numbers, where Node no longer marks descriptors to be closed.
    const extraFiles = [...Array(60).fill('ignore'), openSync(inherited, 'w')];
    owner = startOwner(user, { env: { HOST_TOKEN: CANARY }, extraFiles });
    await Promise.all([owner.start('a'), owner.start('b')]);
  });

  test("sees none of the host's home, data folder or temporary files", async () => {
    const paths = [user.home, owner.dataDir, inherited, user.checkout, '/etc/shadow', '/etc/ssh', '/sys/fs'];
    expect(await owner.output('a', `ls -d ${paths.join(' ')} 2>/dev/null; ls /home /root`)).toBe('/home:\n\n/root:');
    expect(await owner.output('a', 'find /usr/etc /usr/local/etc /usr/src -mindepth 1')).toBe('');
  });

  test("finds the host's variables and open files in no process", async () => {
    const seen = await owner.output('a', 'env; cat /proc/[0-9]*/{environ,cmdline}; ls -l /proc/[0-9]*/fd/; true');
    expect(seen).toContain('HOME=/root');
    for (const hidden of [CANARY, inherited, owner.dataDir]) expect(seen).not.toContain(hidden);
  });

  test("sees neither another sandbox's files nor its processes, nor the host's", async () => {
    await owner.output('b', 'touch /workspace/b /tmp/b /usr/b /dev/shm/b; sleep 987 >/dev/null 2>&1 &');
    expect(await owner.output('a', 'ls /workspace/b /tmp/b /usr/b /dev/shm/b 2>/dev/null; true')).toBe('');
    const commands = await owner.output('a', "cat /proc/[0-9]*/cmdline | tr '\\0' ' '");
    expect(commands).toContain('/.warmbox/guest');
    expect(commands).not.toMatch(/sleep 987|owner\.mjs/);
  });

  test("reaches no server on the host's loopback, or on its abstract and named sockets", async () => {
    let connections = 0;
    const path = join(user.home, 'socket');
    const servers = [{ host: '127.0.0.1', port: 0 }, { path: `\0${CANARY}` }, { path, writableAll: true }].map(
      (where) => createServer((socket) => socket.end(String(++connections))).listen(where),
    );
    await Promise.all(servers.map((server) => server.listening || once(server, 'listening')));
    const program = `
import socket
for family, where in [(socket.AF_INET, ("127.0.0.1", ${servers[0].address().port})), (socket.AF_UNIX, "\\0${CANARY}"), (socket.AF_UNIX, "${path}")]:
    print(socket.socket(family).connect_ex(where) != 0)`;
    expect(await owner.output('a', `python3 -c '${program}'`)).toBe('True\nTrue\nTrue');
    expect(connections).toBe(0);
    for (const server of servers) server.close();
  });

  test("is root only inside, and writes to /usr leave the host's unchanged", async () => {
    expect(await owner.output('a', `id -u; touch /usr/bin/${CANARY} /etc/${CANARY}; rm /usr/bin/unzip`)).toBe('0');
    expect([`/usr/bin/${CANARY}`, `/etc/${CANARY}`, '/usr/bin/unzip'].map(existsSync)).toEqual([false, false, true]);
    expect(statSync(join(owner.folderOf('a'), 'usr/bin', CANARY)).uid).not.toBe(0);
    for (const pid of owner.processes())
      expect(readFileSync(`/proc/${pid}/status`, 'utf8')).not.toMatch(/^[UG]id:\t0\b/m);
  });

  test('has no capability, and cannot gain one', async () => {
    for (const pid of ['1', 'self']) {
      const status = await owner.output('a', `cat /proc/${pid}/status`);
      for (const set of ['Inh', 'Prm', 'Eff', 'Amb']) expect(status).toContain(`Cap${set}:\t0000000000000000`);
      expect(status).toMatch(/NoNewPrivs:\t1\nSeccomp:\t2/);
    }
  });

  test('cannot make a user namespace, or use risky system calls and socket families', async () => {
    expect((await owner.run('a', 'unshare --user true')).output).toContain('Operation not permitted');
    const [keyctl, bpf, perf] = process.arch === 'x64' ? [250, 321, 298] : [219, 280, 241];
    const program = `
import ctypes, errno
c = ctypes.CDLL(None, use_errno=True)
for call in [${keyctl}, ${bpf}, ${perf}, 425, 435]:
    print(c.syscall(call, 0, 0, 0, 0, 0), errno.errorcode[ctypes.get_errno()])
print(c.socket(38, 5, 0), errno.errorcode[ctypes.get_errno()])`;
    const errors = ['EPERM', 'EPERM', 'EPERM', 'ENOSYS', 'ENOSYS', 'EAFNOSUPPORT'];
    expect(await owner.output('a', `python3 -c '${program}'`)).toBe(errors.map((name) => `-1 ${name}`).join('\n'));
  });

  test('cannot change the guest, or move what the host mounts on', async () => {
    const attempts = ['touch /.warmbox/new', 'echo >>/.warmbox/guest.cjs', 'touch /.warmbox/guest'];
    for (const path of ['/.warmbox', '/usr', '/dev', '/proc'])
      attempts.push(`perl -e 'exit !rename "${path}", "/moved"'`);
    for (const attempt of attempts) expect((await owner.run('a', attempt)).exitCode, attempt).toBe(1);
  });

  test('has only a loopback interface, with low ports free to use', async () => {
    const program = 'import socket; socket.socket().bind(("127.0.0.1", 81)); print(socket.if_nameindex()[0][1])';
    expect(await owner.output('a', `python3 -c '${program}'; ip -o link show up | wc -l`)).toBe('lo\n1');
  });
});
