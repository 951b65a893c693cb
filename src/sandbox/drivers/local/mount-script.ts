import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { shellQuote } from '../../../api/content.js';
import { GUEST_LIBRARIES } from '../../../wire/protocol.js';
import type { Base } from './base/index.js';
import { readIfThere } from './host.js';
import { RECORD_FILE } from './process-record.js';

export type MountPlan = { base: Base; folder: string; snapshot?: string };

/** The launcher prints this on stderr when only bubblewrap is left to run. */
export const MOUNTED = 'warmbox: mounted\n';

export function restsOnSnapshot(folder: string): boolean {
  return readIfThere(join(folder, 'mounts')).includes('/proc/self/fd/6/');
}

/**
 * Mounts the overlays, which not every bubblewrap can, and only then tells bubblewrap where its root is: after a failure
 * the sandbox has no file to run.
 */
export function mountScript(plan: MountPlan): string {
  const { base, folder, snapshot } = plan;
  rmSync(join(folder, 'mounts'), { force: true });
  writeFileSync(join(folder, 'mounts'), mountTable(plan));
  const layers = `5<${shellQuote(base.folder)} ${snapshot ? `6<${shellQuote(snapshot)}` : ''}`;
  return [
    `cd ${shellQuote(folder)}`,
    `LIBMOUNT_FORCE_MOUNT2=always mount --all --no-mtab --no-canonicalize --fstab mounts ${layers} >&2 || exit`,
    // overlayfs mounts read-only, with no error, if it cannot make its working folder.
    "[[ -w mount && -w mount/usr ]] || { echo 'mount: the layers cannot be written to' >&2; exit 1; }",
    `printf ${shellQuote(MOUNTED)} >&2`,
    `printf '%s\\0' --bind /tmp / --ro-bind /tmp/.warmbox /.warmbox; exec >>${RECORD_FILE}; trap - EXIT`,
    // Bubblewrap's account of the sandbox's pid 1.
    `read -rd '}' && printf '%s}\\n' "$REPLY"`,
  ].join('\n');
}

/**
 * An fstab, so that one process makes every mount. Layers are named through open folders and the working folder, as
 * mount options can neither be long nor hold every character. A sandbox cannot replace a mount point by a link: each is
 * at the top of its tree and mounted for as long as it runs.
 */
function mountTable({ base, folder, snapshot }: MountPlan): string {
  const field = (path: string) =>
    path.replace(/[ \t\n\\]/g, (c) => `\\${c.charCodeAt(0).toString(8).padStart(3, '0')}`);
  const overlay = (layer: string, target: string, lower: string[]) => {
    const layers = [...(snapshot ? [`/proc/self/fd/6/${layer}`] : []), `/proc/self/fd/5/${layer}`, ...lower];
    const folders = `lowerdir=${layers.join(':')},upperdir=${layer},workdir=${layer}.work`;
    // The source's name tells the cache what is in use. Without `volatile`, each stop would sync the host's filesystem.
    return `${basename(base.folder)} ${target} overlay ${folders},userxattr,index=off,volatile,nosuid,nodev`;
  };
  // overlayfs refuses a lower layer inside another, but cannot tell through a second overlay.
  if (base.insideUsr) mkdirSync(join(folder, 'view'), { recursive: true });
  const view = ['empty view tmpfs size=4k', 'usr view overlay lowerdir=/usr:view,userxattr'];
  return [
    ...(base.insideUsr ? view : []),
    overlay('root', 'mount', []),
    overlay('usr', 'mount/usr', ['/proc/self/fd/5/mask', base.insideUsr ? 'view' : '/usr']),
    `${field(base.runtime)} mount/.warmbox none bind`,
    `${field(base.node)} mount/.warmbox/guest none bind`,
    ...(base.libraries ? [`${field(base.libraries)} mount${GUEST_LIBRARIES} none bind`] : []),
    // The sandbox's user may not be able to reach the data folder.
    'mount /tmp none rbind',
    '',
  ].join('\n');
}
