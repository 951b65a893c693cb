import { execFileSync } from 'node:child_process';
import { chmodSync, mkdirSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { tempFolder } from './folders.js';

const CHECKOUT = fileURLToPath(new URL('../..', import.meta.url)).replace(/\/$/, '');
const ORDINARY_ID = 61_234;
const isRoot = process.getuid() === 0;

/**
 * A user to run Node as: `spawn(...user.node([join(user.checkout, 'dist/cli.cjs'), 'doctor']), { env: user.env })`.
 * Each has a fresh `home`, and `own(path)` gives it a folder that the test made.
 */
export function currentUser() {
  const home = tempFolder();
  const cache = process.env.XDG_CACHE_HOME ?? join(process.env.HOME, '.cache');
  return {
    uid: process.getuid(),
    home,
    checkout: CHECKOUT,
    env: { ...process.env, XDG_DATA_HOME: join(home, 'data'), XDG_CACHE_HOME: cache },
    own: (path) => path,
    node: (args, program = process.execPath) => [program, args],
  };
}

/** Under root, a user with no rights. It sees the checkout and Node through private mounts, as both may be in /root. */
export function ordinaryUser() {
  if (!isRoot) return currentUser();
  const own = (path) => {
    execFileSync('chown', ['-hR', `${ORDINARY_ID}:${ORDINARY_ID}`, path]);
    return path;
  };
  const home = own(tempFolder());
  const mounts = tempFolder();
  const checkout = join(mounts, 'checkout');
  const prefix = join(process.execPath, '../..');
  const nodeFolder = prefix.startsWith('/usr') ? prefix : join(mounts, 'node');
  chmodSync(mounts, 0o755);
  for (const name of ['checkout', 'node']) mkdirSync(join(mounts, name));
  // It outlives the test file, so that the sandboxes' base is built once.
  const cache = join(tmpdir(), `warmbox-cache-${ORDINARY_ID}`);
  execFileSync('install', ['-d', '-m', '700', '-o', `${ORDINARY_ID}`, cache]);
  const enter = join(mounts, 'enter');
  writeFileSync(
    enter,
    `mount --rbind "$1" ${checkout} && mount --bind "$2" ${mounts}/node && cd ${home} && shift 2 &&
     exec unshare --setgid ${ORDINARY_ID} --setuid ${ORDINARY_ID} "$@"`,
  );
  const inherited = Object.entries(process.env).filter(([name]) => !name.startsWith('XDG_'));
  return {
    uid: ORDINARY_ID,
    home,
    checkout,
    env: {
      ...Object.fromEntries(inherited),
      HOME: home,
      XDG_CACHE_HOME: cache,
      PATH: `${nodeFolder}/bin:/usr/bin:/bin`,
    },
    own,
    node: (args, program = join(nodeFolder, 'bin/node')) => [
      'unshare',
      ['--mount', 'sh', enter, CHECKOUT, prefix, program, ...args],
    ],
  };
}

/** For `describe.each`: the kinds of user that this run can act as. */
export const users = [...(isRoot ? [['root', currentUser]] : []), ['an ordinary user', ordinaryUser]];
