import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  realpathSync,
  symlinkSync,
  utimesSync,
  writeFileSync,
} from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { pruneCache } from '../../../src/sandbox/drivers/local/base/cache.js';
import { tempFolder, writeTree } from '../../support/folders.js';
import { currentUser, ordinaryUser } from '../../support/ordinary-user.js';
import { startOwner } from './owner.js';

const entries = (cache, kind) => readdirSync(join(cache, 'warmbox')).filter((name) => name.startsWith(kind));

/** A base has thousands of folders, which some disks take many seconds to delete. */
function cacheInMemory() {
  const folder = mkdtempSync('/dev/shm/warmbox-test-');
  onTestFinished(() => void execFileSync('rm', ['-rf', folder]));
  return folder;
}

test('a base is built once for many processes, anew for a changed host, and again if it is deleted', async () => {
  const user = currentUser();
  const cache = cacheInMemory();
  const authority = join(writeTree({ 'ca.pem': '' }), 'ca.pem');
  const env = { XDG_CACHE_HOME: cache, PIP_CERT: authority };
  const [owner, rival] = [startOwner(user, { env }), startOwner(user, { env })];
  await Promise.all([owner.start('old'), owner.start('built'), rival.start('rival')]);
  const [first, ...others] = entries(cache, 'base');
  expect(others).toEqual([]);
  await owner.output('built', 'echo shared >/usr/lib/note');
  await owner.snapshot('built', 'image');

  writeFileSync(authority, '-----BEGIN CERTIFICATE-----\nQUJD\n-----END CERTIFICATE-----\nprivate');
  await owner.start('new', { snapshot: 'image' });
  const bundle = '/etc/ssl/certs/ca-certificates.crt';
  expect(await owner.output('new', `cat /usr/lib/note; grep -x 'QUJD\\|private' ${bundle}`)).toBe('shared\nQUJD');

  utimesSync(join(cache, 'warmbox', first, 'used'), 1, 1);
  await owner.sweep();
  expect(entries(cache, 'base')).toHaveLength(2);
  expect(await owner.output('old', 'echo kept | tee file')).toBe('kept');

  await Promise.all([owner.stop('old'), owner.stop('new'), rival.end()]);
  execFileSync('mv', [join(cache, 'warmbox'), join(cache, 'deleted')]);
  await owner.start('old', { create: false });
  expect(await owner.output('old', 'cat file')).toBe('kept');
}, 180_000);

test("pruning deletes old bases and dead builders' drafts, and keeps the newest", async () => {
  const [old, newest] = ['base-0000000000000001', 'base-0000000000000002'];
  const cache = writeTree({
    [`${old}/used`]: '',
    [`${newest}/used`]: '',
    [`${old}.1_1_00000000.0/half`]: '',
    other: '',
  });
  utimesSync(join(cache, old, 'used'), 1, 1);
  utimesSync(join(cache, newest, 'used'), 2, 2);
  await pruneCache(cache);
  expect(readdirSync(cache)).toEqual([newest, 'other']);
});

test('a home, its data and tokens stay hidden inside /usr, and a Node in that home works', async () => {
  const user = currentUser();
  // The owner's /usr is an overlay on the host's, so that the test plants nothing there.
  const planted = writeTree({
    'people/me/secret': 'token',
    'local/etc/npmrc': 'token',
    'etc/npmrc': 'token',
    'lib/app/.env': 'token',
    'lib/app/closed/key': 'token',
    'lib/app/open': 'public',
  });
  execFileSync('chmod', ['755', planted]);
  execFileSync('chmod', ['700', join(planted, 'lib/app/closed')]);
  const [home, cache] = [tempFolder(), tempFolder()];
  const [npm] = ['../../lib/node_modules/npm', '../../share/nodejs/npm']
    .map((path) => join(process.execPath, path))
    .filter(existsSync);
  mkdirSync(join(home, 'nvm/bin'), { recursive: true });
  cpSync(process.execPath, join(home, 'nvm/bin/node'));
  cpSync(realpathSync(npm), join(home, 'nvm/lib/node_modules/npm'), { recursive: true, dereference: true });
  // Some builds of Node keep libraries beside it.
  const libraries = join(process.execPath, '../../lib');
  for (const name of readdirSync(libraries).filter((name) => name.includes('.so'))) {
    symlinkSync(join(libraries, name), join(home, 'nvm/lib', name));
  }
  const owner = startOwner(user, {
    prepare: `mount -t overlay -o lowerdir=${planted}:/usr,userxattr none /usr; mount -t tmpfs none ${cache}`,
    env: { HOME: '/usr/people/me', XDG_CACHE_HOME: cache },
    node: join(home, 'nvm/bin/node'),
  });
  await owner.start('a');
  expect(await owner.output('a', 'grep -r . /usr/people /usr/etc /usr/local/etc /usr/lib/app')).toBe(
    '/usr/lib/app/open:public',
  );
  expect(await owner.output('a', 'command -v node npm; node -v; npm prefix -g')).toBe(
    `/opt/node/bin/node\n/opt/node/bin/npm\n${process.version}\n/opt/npm`,
  );
}, 180_000);

test('sudo runs the command as it is typed, with the environment', async () => {
  const owner = startOwner(ordinaryUser());
  await owner.start('a');
  const forms = ['sudo', 'sudo -E', 'sudo -n -u root --', 'sudo -Hu root', 'sudo --preserve-env=A B=2'];
  const script = `export A=1; sudo -v; ${forms.map((form) => `${form} printenv A`).join('; ')}; echo 'echo $A' | sudo -s`;
  expect(await owner.output('a', `set -e; ${script}`)).toBe('1\n1\n1\n1\n1\n1');
});
