import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { setImmediate as yieldToOthers } from 'node:timers/promises';
import { hostAddsAuthorities, hostCaBundle } from '../../../../network/host-trust.js';
import { isInside, readIfThere } from '../host.js';
import { tryProgram } from '../run-program.js';
import { PROGRAMS } from './own-files.js';

/** Where administrators keep settings, data and their own applications. A sandbox sees them empty. */
const PRIVATE_FOLDERS = ['etc', 'home', 'src', 'local/etc', 'local/src', 'local/var'].map((name) => `/usr/${name}`);
const PRIVATE_FILES = ['npmrc', '.npmrc', 'pip.conf', '.pypirc', '.netrc', '.git-credentials', '.env', '.env.*'];

/**
 * Fills two layers that lie above the host's /usr. `usr` repeats its folders, empty but owned by the sandbox's user,
 * who can therefore install into them. `mask` has a file in place of each hidden folder: overlayfs looks no deeper.
 */
export async function fillUsr(base: string, hidden: string[]): Promise<void> {
  const wanted = [...PRIVATE_FOLDERS, ...hidden, ...homesInUsr()];
  const { folders, closedFolders, closedFiles } = await survey();
  const masked = [...new Set([...wanted, ...closedFolders])].filter(
    (path, _, all) => !all.some((other) => other !== path && isInside(path, other)),
  );
  const isVisible = (path: string) => !masked.some((folder) => isInside(path, folder));
  const place = (layer: string, path: string, text: string, mode = 0o644) => {
    const file = join(base, layer, path.slice('/usr'.length));
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text, { mode });
  };

  for (const [index, path] of [...folders.filter(isVisible), ...masked].entries()) {
    mkdirSync(base + path, { recursive: true });
    if (index % 200 === 0) await yieldToOthers();
  }
  for (const path of masked) place('mask', path, '');
  for (const path of closedFiles.filter(isVisible)) place('usr', path, '');
  for (const [path, text] of Object.entries(PROGRAMS)) place('usr', path, text, 0o755);
  // An upgrade of ca-certificates writes the bundle anew, from this folder among others.
  if (hostAddsAuthorities()) place('usr', '/usr/local/share/ca-certificates/warmbox-host.crt', hostCaBundle());
  if (!existsSync('/usr/bin/python') && !existsSync('/usr/local/bin/python')) {
    place('usr', '/usr/local/bin/python', '#!/bin/sh\nexec python3 "$@"\n', 0o755);
  }
}

/** What is closed to the host's other users stays closed, though the sandbox's user may own it or its new parent. */
async function survey() {
  const print = (kind: string) => ['-printf', `${kind}%p\\0`];
  const names = PRIVATE_FILES.flatMap((name) => ['-o', '-name', name]);
  const { stdout, stderr } = await tryProgram('find', [
    ...['/usr', '-xdev', '-type', 'd', '(', '-perm', '-o=rx', ...print('d'), '-o', ...print('c'), '-prune', ')'],
    ...['-o', '!', '-type', 'd', '(', '!', '-perm', '-o=r', ...names, ')', ...print('f')],
  ]);
  const lines = stdout.split('\0');
  const ofKind = (kind: string) => lines.filter((line) => line.startsWith(kind)).map((line) => line.slice(1));
  if (lines[0] !== 'd/usr') throw new Error(`/usr could not be listed: ${stderr}`);
  return { folders: ofKind('d'), closedFolders: ofKind('c'), closedFiles: ofKind('f') };
}

function homesInUsr(): string[] {
  return readIfThere('/etc/passwd')
    .split('\n')
    .map((line) => line.split(':'))
    .flatMap(([, , uid, , , home = '']) => (Number(uid) >= 1000 && /^\/usr\/(?!s?bin\b)./.test(home) ? home : []));
}
