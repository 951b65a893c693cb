import { type ChildProcess, spawn } from 'node:child_process';
import { closeSync, mkdirSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Base } from './base/index.js';
import { guestEnvironment } from './environment.js';
import { type Host, readIfThere, SYSTEM_PATH } from './host.js';
import type { Confinement } from './limits/index.js';
import { openRecord, recordLauncher } from './process-record.js';

export type Launch = { host: Host; base: Base; folder: string; snapshot?: string; confinement: Confinement };

/** The launcher prints this on stderr when only bubblewrap is left to run. */
export const MOUNTED = 'warmbox: mounted\n';

const GUEST = ['/.warmbox/guest', '--v8-pool-size=1', '/.warmbox/guest.cjs'];

/** The route makes every address local, so that the guest can accept connections to those that the policy allows. */
const NETWORK = 'link set lo up\nroute add local 0.0.0.0/0 dev lo';

/**
 * Starts a sandbox in two stages. The first has the rights to mount overlays and set up a network namespace, which
 * bubblewrap cannot do in every version. It then becomes bubblewrap, which leaves the guest no rights at all.
 */
export function launch(plan: Launch): ChildProcess {
  const { host, folder } = plan;
  writeFileSync(join(folder, 'mounts'), mountTable(plan));
  const record = openRecord(folder);
  try {
    const namespaces = ['--mount', '--net', ...(host.sandboxId ? [] : ['--user', '--map-root-user'])];
    const child = spawn(host.unshare, [...namespaces, 'bash', '--norc', '-ec', script(plan)], {
      cwd: folder,
      env: { PATH: SYSTEM_PATH },
      // A session of its own has no terminal to type into, and gets no Ctrl-C meant for the owner.
      detached: true,
      stdio: ['pipe', 'pipe', 'pipe', record],
    });
    if (child.pid) recordLauncher(record, child.pid);
    return child;
  } finally {
    closeSync(record);
  }
}

export function restsOnSnapshot(folder: string): boolean {
  return readIfThere(join(folder, 'mounts')).includes('/proc/self/fd/6/');
}

const quote = (word: string) => `'${word.replaceAll("'", "'\\''")}'`;

function script({ host, base, snapshot, confinement }: Launch): string {
  const id = String(host.sandboxId);
  const dropRoot = host.sandboxId ? [host.unshare, '--setgid', id, '--setuid', id] : [];
  // The kernel counts processes for each user namespace, so the limit must be set inside one that is the sandbox's own.
  const ownUserNamespace = host.sandboxId ? ['unshare', '--user', '--map-root-user'] : [];
  const { processes, niceness, fileBytes, joinFiles } = confinement;
  const command = [
    ...(niceness ? ['nice', '-n', String(niceness)] : []),
    ...dropRoot,
    ...(processes ? [...ownUserNamespace, 'prlimit', `--nproc=${processes}`] : []),
    ...['bwrap', '--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup'],
    ...['--uid', '0', '--gid', '0', '--hostname', 'sandbox', '--cap-drop', 'ALL', '--die-with-parent'],
    ...['--bind', '/tmp', '/', '--ro-bind', '/tmp/.warmbox', '/.warmbox', '--proc', '/proc', '--dev', '/dev'],
    ...['--chdir', '/', '--unsetenv', 'SHLVL', '--info-fd', '3', '--seccomp', '4'],
    ...Object.entries(guestEnvironment(base.nodePrefix)).flatMap((variable) => ['--setenv', ...variable]),
    ...GUEST,
  ];
  const layers = `5<${quote(base.folder)} ${snapshot ? `6<${quote(snapshot)}` : ''}`;
  return [
    // Node passes on the descriptors that its own parent left open.
    `for fd in /proc/self/fd/*; do fd=\${fd##*/}; if ((fd > 3)); then exec {fd}>&-; fi; done`,
    ...joinFiles.map((file) => `echo 0 >${quote(file)}`),
    'echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start',
    `ip -batch - <<END &\n${NETWORK}\nEND`,
    `exec 4<${quote(join(base.runtime, 'seccomp'))}`,
    `LIBMOUNT_FORCE_MOUNT2=always mount --all --no-mtab --no-canonicalize --fstab mounts ${layers}`,
    'wait $!',
    // overlayfs mounts read-only, with no error, if it cannot make its working folder.
    "[[ -w mount && -w mount/usr ]] || { echo 'mount: the layers cannot be written to' >&2; exit 1; }",
    'cd /; unset OLDPWD; umask 022; ulimit -c 0',
    // It fails where the host's own limit is lower.
    `ulimit -f ${fileBytes / 1024} 2>/dev/null || :`,
    `printf ${quote(MOUNTED)} >&2`,
    `exec ${command.map(quote).join(' ')}`,
  ].join('\n');
}

/**
 * An fstab, so that one process makes every mount. Layers are named through open folders and the working folder, as
 * mount options can neither be long nor hold every character. A sandbox cannot replace a mount point by a link: each is
 * at the top of its tree and mounted for as long as it runs.
 */
function mountTable({ base, folder, snapshot }: Launch): string {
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
    // The sandbox's user may not be able to reach the data folder.
    'mount /tmp none rbind',
    '',
  ].join('\n');
}
