import { execFileSync } from 'node:child_process';
import { existsSync, readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { ownCgroups } from '../../../src/sandbox/drivers/local/limits/index.js';
import { childrenOf, descendantsOf, statusOf } from '../../../src/sandbox/drivers/local/processes.js';
import { writeTree } from '../../support/folders.js';
import { users } from '../../support/ordinary-user.js';
import { startOwner } from './owner.js';

const alive = (pids) => pids.filter((pid) => statusOf(pid));
const cgroupsOf = ({ pid }) =>
  Object.values(ownCgroups()).flatMap(({ folder }) =>
    readdirSync(folder).filter((name) => name.startsWith(`warmbox-${pid}_`)),
  );

describe.each(users)('for %s', (_, makeUser) => {
  const user = makeUser();
  let owner;

  beforeAll(() => {
    owner = startOwner(user, { dataDir: join(user.home, "my data, it's: 日本語\\$HOME") });
  });

  test('stopping ends every process and keeps every file', async () => {
    for (let round = 1; round <= 3; round++) {
      await owner.start('kept', { create: round === 1 });
      await owner.output('kept', `for f in ./n /usr/n /etc/n; do echo ${round} >>$f; done; setsid sleep 99 >&- 2>&- &`);
      const pids = owner.processes();
      await Promise.all([owner.stop('kept'), owner.stop('kept')]);
      expect(alive(pids)).toEqual([]);
    }
    await owner.start('kept', { create: false });
    expect(await owner.output('kept', 'cat ./n /usr/n /etc/n | xargs')).toBe('1 2 3 1 2 3 1 2 3');
  });

  test('a waiting launcher that was killed is replaced, and closing leaves no process or cgroup', async () => {
    const closing = startOwner(user);
    for (const id of ['one', 'two']) await closing.start(id);
    const waiting = childrenOf(closing.pid).at(-1);
    expect(closing.processes()).not.toContain(waiting);
    process.kill(waiting, 'SIGKILL');
    await expect.poll(() => childrenOf(closing.pid), { timeout: 20_000 }).not.toContain(waiting);
    await closing.start('three');
    const pids = descendantsOf(closing.pid);
    await closing.end();
    await expect.poll(() => alive(pids), { timeout: 20_000 }).toEqual([]);
    expect(cgroupsOf(closing)).toEqual([]);
  });

  test('a sandbox or snapshot whose files are gone is not found, and a bad name is refused', async () => {
    await expect(owner.start('missing', { create: false })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(owner.start('new', { snapshot: 'missing' })).rejects.toMatchObject({ code: 'NOT_FOUND' });
    await expect(owner.remove('..')).rejects.toMatchObject({ code: 'INVALID_INPUT' });
    await owner.remove('missing');
  });

  test('sandboxes from a snapshot share its files, keep their writes private and take under 200 KB', async () => {
    await owner.start('built');
    await owner.output('built', 'head -c 5M /dev/urandom >/usr/lib/big; echo one >note; rm /usr/bin/zip');
    await owner.snapshot('built', 'image');
    expect(await owner.list()).toEqual({ sandboxes: expect.not.arrayContaining(['built']), snapshots: ['image'] });
    await Promise.all(['x', 'y'].map((id) => owner.start(id, { snapshot: 'image' })));
    await owner.output('x', 'echo two >>note; rm /usr/lib/big');
    expect(await owner.output('y', 'cat note; wc -c </usr/lib/big; ! test -e /usr/bin/zip')).toBe('one\n5242880');
    await owner.start('x', { create: false, snapshot: 'image' });
    expect(await owner.output('x', 'cat note; ! test -e /usr/lib/big')).toBe('one\ntwo');
    const kilobytes = execFileSync('sh', ['-c', 'du -sk . 2>/dev/null; true'], { cwd: owner.folderOf('y') });
    expect(Number.parseInt(kilobytes, 10)).toBeLessThan(200);
    await expect(owner.snapshot('x', 'second')).rejects.toMatchObject({ code: 'INVALID_INPUT' });
    await Promise.all(['x', 'y'].map((id) => owner.remove(id)));
    await owner.removeSnapshot('image');
    expect((await owner.list()).snapshots).toEqual([]);
  });

  test('removal follows no link, and gets through closed and very deep folders', async () => {
    const outside = user.own(writeTree({ file: 'safe' }));
    const mode = statSync(join(outside, 'file')).mode;
    const deep = `python3 -c 'import os\nfor _ in range(300): os.mkdir("d" * 30); os.chdir("d" * 30)'`;
    const litter = `ln -s ${outside} link; ln -s ${outside}/file /usr/link; mkdir -p a/b; ${deep}; chmod 000 a/b a`;
    for (const id of ['litter', 'littered']) {
      await owner.start(id);
      await owner.output(id, litter);
    }
    await owner.remove('litter');
    await owner.snapshot('littered', 'littered');
    await owner.removeSnapshot('littered');
    expect(existsSync(owner.folderOf('litter'))).toBe(false);
    expect(readdirSync(join(owner.dataDir, 'local/trash'))).toEqual([]);
    expect([readFileSync(join(outside, 'file'), 'utf8'), statSync(join(outside, 'file')).mode]).toEqual(['safe', mode]);
  });

  test('sandboxes die with their owner, and the next owner finds their files and clears what is left', async () => {
    const first = startOwner(user);
    await Promise.all(['orphan', 'sibling'].map((id) => first.start(id)));
    await first.output('orphan', 'echo kept >file; setsid sleep 99 >&- 2>&- &');
    const pids = descendantsOf(first.pid);
    const next = startOwner(user);
    await first.kill();
    await expect.poll(() => alive(pids), { timeout: 20_000 }).toEqual([]);
    await next.start('orphan', { create: false });
    expect(await next.output('orphan', 'cat file')).toBe('kept');
    await next.sweep();
    expect(cgroupsOf(first)).toEqual([]);
  });

  test("a stalled owner's sandbox is ended before its layers are mounted again", async () => {
    const [stalled, next] = [startOwner(user), startOwner(user)];
    await stalled.start('taken');
    const pids = stalled.processes();
    process.kill(stalled.pid, 'SIGSTOP');
    await next.start('taken', { create: false });
    expect(alive(pids)).toEqual([]);
    process.kill(stalled.pid, 'SIGCONT');
    await stalled.stop('taken');
    expect(await next.output('taken', 'echo alive')).toBe('alive');
  });

  test('killing everything in a sandbox harms no other, and it starts again with its files', async () => {
    await Promise.all(['wild', 'calm'].map((id) => owner.start(id)));
    expect(await owner.output('wild', 'echo kept >file; pkill node; echo survived')).toBe('survived');
    await expect(owner.run('wild', 'kill -9 -1; sleep 9')).rejects.toMatchObject({ code: 'SANDBOX_UNAVAILABLE' });
    expect(await owner.output('calm', 'echo fine')).toBe('fine');
    await owner.start('wild', { create: false });
    expect(await owner.output('wild', 'cat file')).toBe('kept');
  });
});
