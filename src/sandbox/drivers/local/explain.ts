import { release } from 'node:os';
import { WarmboxError } from '../../../api/errors.js';
import { hasProgram, readIfThere } from './host.js';

/** The programs without which there is no isolation, and the Debian package of each. */
export const ISOLATION_PROGRAMS = {
  bash: 'bash',
  bwrap: 'bubblewrap',
  unshare: 'util-linux',
  prlimit: 'util-linux',
  mount: 'mount',
  ip: 'iproute2',
};

export type Trouble = { cause: string; cure: string };
export type Facts = { missing: string[]; kernel: string; sysctl(name: string): string };

export const FIX = 'Run "warmbox doctor --fix"';
export const APPARMOR_SETTING = 'kernel.apparmor_restrict_unprivileged_userns';

export function missingPackages(programs: Record<string, string>): string[] {
  return [...new Set(Object.entries(programs).flatMap(([program, name]) => (hasProgram(program) ? [] : name)))];
}

export function hostFacts(): Facts {
  return {
    missing: missingPackages(ISOLATION_PROGRAMS),
    kernel: release(),
    sysctl: (name) => readIfThere(`/proc/sys/${name.replaceAll('.', '/')}`).trim(),
  };
}

/** Why a sandbox did not start, from what its launcher printed and the state of the host. */
export function explainFailure(output: string, { missing, kernel, sysctl }: Facts): Trouble {
  const said = output.trim().split('\n').slice(0, 3).join(' ').replace(/\s+/g, ' ').replace(/\.$/, '');
  const trouble = (cause: string, cure: string) => ({ cause: said ? `${cause} (${said})` : cause, cure });
  if (missing.length > 0) {
    return { cause: `this machine lacks ${missing.join(', ')}`, cure: `${FIX}, or install ${missing.join(', ')}.` };
  }
  if (kernel.localeCompare('5.14', 'en', { numeric: true }) < 0) {
    return trouble(`Linux ${kernel} is too old`, 'Use Linux 5.14 or later, or the docker driver.');
  }
  if (/^mount: /m.test(output) && !/permission denied|superuser/i.test(output)) {
    return trouble(
      'overlayfs could not be mounted',
      'Keep the data folder on a local filesystem with free space, such as ext4, XFS or Btrfs; in a container, on a volume. If something is mounted below /usr, run as root.',
    );
  }
  for (const name of ['kernel.unprivileged_userns_clone', 'user.max_user_namespaces']) {
    if (sysctl(name) !== '0') continue;
    return trouble('user namespaces are turned off', `Run "sudo sysctl ${name}=${name.includes('max') ? 65536 : 1}".`);
  }
  if (/^(unshare|bwrap).*(No space left|ENOSPC)/m.test(output)) {
    return trouble('the kernel allows no more namespaces', 'Raise the user.max_*_namespaces settings with sysctl.');
  }
  if (/^(unshare|bwrap|mount|RTNETLINK|bash).*(not permitted|permission|superuser|read-only file)/im.test(output)) {
    return sysctl(APPARMOR_SETTING) === '1'
      ? trouble('AppArmor restricts user namespaces', `${FIX}, which installs a profile that allows them for warmbox.`)
      : trouble(
          'this process may not make namespaces or mounts',
          'In a container, run it with --privileged, or use the docker or kubernetes driver.',
        );
  }
  return trouble('its guest did not start', 'Run "warmbox doctor". If only one chat is affected, clear that chat.');
}

export function startFailure(output: string): WarmboxError {
  if (/^mount.*No space left/m.test(output)) {
    return new WarmboxError('DISK_FULL', 'A sandbox cannot start because the disk is full. Free some space.');
  }
  const { cause, cure } = explainFailure(output, hostFacts());
  return new WarmboxError('SANDBOX_UNAVAILABLE', `An isolated sandbox cannot start: ${cause}. ${cure}`);
}
