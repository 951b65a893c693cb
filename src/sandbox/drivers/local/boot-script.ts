import { join } from 'node:path';
import { shellQuote } from '../../../api/content.js';
import { GUEST_LIBRARIES } from '../../../wire/protocol.js';
import { FIRST_SPAWNER, READ_SCRIPT, SPAWNER_LOOP } from '../../../wire/spawner.js';
import type { Base } from './base/index.js';
import { guestEnvironment } from './environment.js';
import type { Host } from './host.js';
import type { ProcessLimits } from './limits/index.js';

/**
 * V8 searches for primes from its seed as it starts, which takes 1 to 5 ms; from this one it finds them at once. The guest
 * needs nothing to be unpredictable, as it has no more rights than its workloads.
 */
const GUEST = '/.warmbox/guest --v8-pool-size=1 --random-seed=227 --preserve-symlinks-main /.warmbox/guest.cjs';

const TOOLS = '/.warmbox/tools';

/** Bash that runs the next script that the owner sends to a launcher. */
export const RUN_NEXT_SCRIPT = `{ ${READ_SCRIPT}; } <&3 && eval "$REPLY"`;

/** Opened anew, since a copy of a coprocess's descriptor would not survive `exec`. */
const coprocessPipes = (from: number, to: number) => `${from}</dev/fd/\${COPROC[0]} ${to}>/dev/fd/\${COPROC[1]}`;

/** Becomes the guest, after starting its first spawner on the side, which Node is slow to do. */
function guestScript({ libraries }: Base): string {
  const { mode, replies, requests } = FIRST_SPAWNER;
  const spawner = `unset LC_ALL LD_LIBRARY_PATH; SHLVL=1; ${SPAWNER_LOOP}`;
  return [
    // A job in the background would otherwise ignore these for good.
    `coproc { trap - INT QUIT; exec ${TOOLS}/setsid ${TOOLS}/bash --norc -c ${shellQuote(spawner)} 2>/dev/null; }`,
    libraries ? `LD_LIBRARY_PATH=${GUEST_LIBRARIES}` : 'unset LD_LIBRARY_PATH',
    `exec ${GUEST} ${mode} $COPROC_PID ${coprocessPipes(replies, requests)}`,
  ].join('; ');
}

/**
 * What a launcher runs to become bubblewrap, which leaves the guest no rights at all. It names no sandbox, so it can run
 * ahead: bubblewrap then waits for a coprocess, which keeps the right to mount and waits for `mountScript`.
 */
export function wrapScript(host: Host, base: Base, { processes, niceness, fileBytes }: ProcessLimits): string {
  const id = String(host.sandboxId);
  const dropRoot = host.sandboxId ? [host.unshare, '--setgid', id, '--setuid', id] : [];
  // The kernel counts processes for each user namespace, so the limit must be set inside one that is the sandbox's own.
  const ownUserNamespace = host.sandboxId ? ['unshare', '--user', '--map-root-user'] : [];
  const command = [
    ...(niceness ? ['nice', '-n', String(niceness)] : []),
    ...dropRoot,
    ...(processes ? [...ownUserNamespace, 'prlimit', `--nproc=${processes}`] : []),
    ...['bwrap', '--unshare-user', '--unshare-pid', '--unshare-ipc', '--unshare-uts', '--unshare-cgroup'],
    ...['--uid', '0', '--gid', '0', '--hostname', 'sandbox', '--cap-drop', 'ALL', '--die-with-parent'],
    ...['--args', '7', '--proc', '/proc', '--dev', '/dev'],
    ...['--chdir', '/', '--unsetenv', 'SHLVL', '--info-fd', '3', '--seccomp', '4'],
    ...Object.entries(guestEnvironment(base.nodePrefix)).flatMap((variable) => ['--setenv', ...variable]),
    // Loading a locale would only delay the guest.
    ...['--setenv', 'LC_ALL', 'C', '--setenv', 'LD_LIBRARY_PATH', TOOLS],
    ...[`${TOOLS}/bash`, '--norc', '-c', guestScript(base)],
  ];
  return [
    'network=$!',
    // First: the cache may be in /tmp, where the sandbox's own files are about to be.
    `exec 4<${shellQuote(join(base.runtime, 'seccomp'))}`,
    // Or bubblewrap would go on without it, and leave a pid 1 behind.
    `coproc { trap 'kill -9 $$ 2>&-' EXIT; ${RUN_NEXT_SCRIPT}; }`,
    `exec ${coprocessPipes(7, 3)}`,
    'wait $network',
    'umask 022; ulimit -c 0',
    // It fails where the host's own limit is lower.
    `ulimit -f ${fileBytes / 1024} 2>/dev/null || :`,
    `exec ${command.map(shellQuote).join(' ')}`,
  ].join('\n');
}
