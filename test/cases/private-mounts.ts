import { onTestFinished } from 'vitest';
import { start } from '../cli/run-cli.js';
import { tempFolder } from '../support/folders.js';
import { createFront } from './fronts/index.js';

const isRoot = process.getuid() === 0;

/** A front for one test, whose processes alone see what `mount` does with these arguments. */
export async function frontWithMount(kind, mountArgs, options) {
  const namespaces = isRoot ? ['--mount'] : ['--mount', '--map-current-user', '--keep-caps'];
  const script = 'mount "$@" && echo mounted && exec cat';
  const holder = start('unshare', [...namespaces, 'sh', '-c', script, '-', ...mountArgs], { input: 'open' });
  await holder.printed('mounted');
  const asUser = isRoot ? [] : ['--user', '--preserve-credentials'];
  const launcher = ['nsenter', '--target', `${holder.child.pid}`, '--mount', ...asUser];
  const front = createFront(kind, { ...options, launcher });
  onTestFinished(async () => {
    await front.close();
    holder.child.stdin.end();
  });
  await front.open();
  return { front, seenFromOutside: (path) => `/proc/${holder.child.pid}/root${path}` };
}

/** A front whose data folder and temporary files share a filesystem of 16 MB. */
export async function frontOnSmallDisk(kind) {
  const disk = tempFolder();
  const options = { dataDir: `${disk}/data`, env: { TMPDIR: disk } };
  const { front, seenFromOutside } = await frontWithMount(
    kind,
    ['-t', 'tmpfs', '-o', 'size=16m', 'none', disk],
    options,
  );
  return { front, disk: seenFromOutside(disk) };
}
