import { existsSync } from 'node:fs';
import { shellQuote } from '../../../../api/content.js';
import { packageFile } from '../../../../package-files.js';
import type { Finding } from '../../../driver.js';
import { readIfThere } from '../host.js';
import { CONTROLLERS, type Parents } from './cgroups.js';
import { hasSystemd, unitOf } from './systemd.js';

const LABELS = { memory: 'memory', pids: 'processes', cpu: 'CPU share' };
const FALLBACKS = { memory: 'a watchdog', pids: 'an rlimit', cpu: 'niceness' };

/** Says what enforces each limit, and how this user on this machine can get cgroups for the rest. */
export function describeLimits(parents: Parents): Finding {
  const parts = CONTROLLERS.map((name) => {
    const version = parents[name]?.version;
    if (name === 'cpu' && !version && isAutogrouped()) return `${LABELS[name]} not enforced`;
    return `${LABELS[name]} by ${version ? `cgroup v${version}` : FALLBACKS[name]}`;
  });
  const detail = `${parts.join(', ')}, disk by a watchdog`;
  if (CONTROLLERS.every((name) => parents[name])) return { name: 'limits', status: 'ok', detail };
  return { name: 'limits', status: 'warn', detail, cure: `For exact limits, ${cureFor(parents)}` };
}

/** Where no cgroup shares the CPU out, the kernel may give each session an equal part, whatever its niceness. */
function isAutogrouped(): boolean {
  const isUndivided = /^(?!.*\bcpu\b)./.test(readIfThere('/sys/fs/cgroup/cgroup.subtree_control'));
  return isUndivided && readIfThere('/proc/sys/kernel/sched_autogroup_enabled') === '1\n';
}

function cureFor(parents: Parents): string {
  const uid = process.getuid?.();
  const [parent] = Object.values(parents);
  if (parent) {
    const missing = CONTROLLERS.filter((name) => !parents[name]).join(' and ');
    return unitOf(parent.folder)?.user
      ? 'run "sudo systemctl edit user@.service", add "Delegate=cpu memory pids" under "[Service]", and reboot.'
      : `enable ${missing} for the cgroup ${parent.folder}, and in the kernel if it is turned off there.`;
  }
  if (uid !== 0 && existsSync('/sys/fs/cgroup/memory/tasks')) {
    return 'run warmbox as root, or boot with cgroup v2: only that can be delegated to an ordinary user.';
  }
  if (!hasSystemd())
    return 'start warmbox alone in a cgroup that it can write to, or as root in a privileged container.';
  return `set Delegate=yes in warmbox's service, or run: ${scopeCommand(uid)}`;
}

function scopeCommand(uid: number | undefined): string {
  // By its path, as systemd-run sees neither an alias nor npx's PATH.
  const program = packageFile('dist/cli.cjs');
  const scope = `--scope -p Delegate=yes ${shellQuote(program)} serve`;
  if (uid === 0) return `systemd-run ${scope}`;
  const runtime = `/run/user/${uid}`;
  // After su or sudo, the user may have no systemd of its own, and the shell does not know where to find it.
  const start = existsSync(`${runtime}/systemd`) ? '' : `sudo systemctl start user@${uid}.service && `;
  const find = process.env.XDG_RUNTIME_DIR === runtime ? '' : `XDG_RUNTIME_DIR=${runtime} `;
  return `${start}${find}systemd-run --user ${scope}`;
}
