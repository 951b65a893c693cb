import { expect, onTestFinished, test } from 'vitest';
import { addUser, afterSu, EXACT, FALLBACK, inLogin, sh } from './machine.js';

test.each([
  ['root', (line) => line],
  ['a user in a login shell', inLogin('ann')],
  ['a user after su, who has never logged in', afterSu('cy')],
])('the command that the doctor prints gives exact limits to %s', (_, way) => {
  for (const name of ['ann', 'cy']) addUser(name);
  sh(`echo 'cy ALL=NOPASSWD: ALL' >/etc/sudoers.d/cy`);
  const before = sh(way(`${process.cwd()}/dist/cli.cjs doctor`));
  expect(before).toContain(FALLBACK);
  const [, command] = /or run: (.*) serve$/m.exec(before);
  expect(sh(way(`${command} doctor`))).toContain(EXACT);
});

test('where the kernel ignores niceness, the doctor does not claim a CPU share', () => {
  const arrange = (autogroup, disabled) =>
    sh(`echo ${autogroup} >/proc/sys/kernel/sched_autogroup_enabled
        systemctl set-property --runtime -- -.slice DisableControllers=${disabled}`);
  onTestFinished(() => void arrange(0, ''));
  // The kernel keeps a controller on while any delegated cgroup passes it down.
  sh(`systemctl stop 'user@*.service' 'run-*.scope'`);
  arrange(1, 'cpu');
  expect(sh('dist/cli.cjs doctor')).toContain('CPU share not enforced');
});
