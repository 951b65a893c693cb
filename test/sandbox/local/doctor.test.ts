import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { APPARMOR_SETTING, explainFailure } from '../../../src/sandbox/drivers/local/explain.js';
import { writeTree } from '../../support/folders.js';
import { currentUser, users } from '../../support/ordinary-user.js';
import { startOwner } from './owner.js';

test.each(users)(
  'the doctor of %s starts a real sandbox, names the limits, and leaves nothing',
  async (_, makeUser) => {
    const owner = startOwner(makeUser());
    expect(await owner.diagnose()).toMatchObject([
      { name: 'isolation', status: 'ok' },
      { name: 'tools', status: 'ok' },
      { name: 'limits', detail: expect.stringMatching(/^memory by (cgroup v\d|a watchdog)/) },
    ]);
    expect((await owner.list()).sandboxes).toEqual([]);
  },
);

test('with a bubblewrap that cannot run, nothing starts, and the cure is given', async () => {
  const owner = startOwner(currentUser(), { prepare: 'mount --bind /dev/null "$(command -v bwrap)"' });
  await expect(owner.start('a')).rejects.toMatchObject({
    code: 'SANDBOX_UNAVAILABLE',
    message: expect.stringContaining('lacks bubblewrap. Run "warmbox doctor --fix"'),
  });
  expect((await owner.diagnose())[0]).toMatchObject({ status: 'fail', cure: expect.stringContaining('--fix') });
});

test('where no namespace can be made, every start fails, and says what the system said', async () => {
  const refusal = join(
    writeTree({ unshare: '#!/bin/sh\necho "unshare: unshare failed: Operation not permitted" >&2; exit 1' }),
    'unshare',
  );
  const owner = startOwner(currentUser(), {
    prepare: `chmod +x ${refusal}; mount --bind ${refusal} "$(command -v unshare)"`,
  });
  for (const id of ['a', 'b', 'c']) {
    await expect(owner.start(id)).rejects.toThrow(/cannot start: .*unshare failed: Operation not permitted/);
  }
});

describe('a failed start is explained', () => {
  const denied = 'unshare: write failed /proc/self/uid_map: Operation not permitted';
  test.each([
    [denied, { [APPARMOR_SETTING]: '1' }, '6.8.0', 'installs a profile'],
    [denied, { 'kernel.unprivileged_userns_clone': '0' }, '6.1.0', 'sysctl kernel.unprivileged_userns_clone=1'],
    [denied, {}, '6.1.0', 'In a container'],
    ['mount: mount: wrong fs type, bad option', {}, '6.1.0', 'on a volume'],
    ['mount: mount: wrong fs type, bad option', {}, '5.4.0-42', 'Linux 5.14 or later'],
  ])('%s with %o on %s', (output, settings, kernel, cure) => {
    const trouble = explainFailure(output, { missing: [], kernel, sysctl: (name) => settings[name] ?? '' });
    expect(trouble).toEqual({ cause: expect.stringContaining(output), cure: expect.stringContaining(cure) });
  });
});
