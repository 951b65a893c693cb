import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { shellQuote } from '../../../src/api/content.js';
import { readIfThere } from '../../../src/sandbox/drivers/local/host.js';
import { namesIn } from '../../../src/sandbox/drivers/local/processes.js';
import { startOwner } from '../../sandbox/local/owner.js';

export const EXACT = 'memory by cgroup v2, processes by cgroup v2, CPU share by cgroup v2, disk by a watchdog';
export const FALLBACK = 'memory by a watchdog, processes by an rlimit, CPU share by niceness, disk by a watchdog';
/** Takes 300 MB. */
export const HOG = `perl -e '$held = "x" x (150 << 20); sleep 60'`;

export const sh = (script) => execFileSync('sh', ['-ec', script], { encoding: 'utf8', stdio: 'pipe' }).trim();

// Ways to start a command. Each takes a line of shell and gives another, so they nest.
export const inLogin = (user) => (line) => `runuser -l ${user} -c ${shellQuote(line)}`;
export const afterSu = (user) => (line) => `runuser -u ${user} -- sh -c ${shellQuote(line)}`;
export const inService = (options) => (line) => `systemd-run --quiet --pipe --collect ${options} ${line}`;
export const inScope = (options) => (line) => `systemd-run --quiet --scope --collect ${options} ${line}`;
/** As under `npm start`: a parent stays, and so does a process that is no relative. */
export const inCompany = (line) => `sh -c ${shellQuote(`(sleep 999 &) >&- 2>&-; ${line}; :`)}`;
export const inCgroup = (path) => (line) =>
  `sh -c ${shellQuote(`mkdir -p /sys/fs/cgroup/${path}; echo 0 >/sys/fs/cgroup/${path}/cgroup.procs; exec ${line}`)}`;
/** What a privileged container sees: its own cgroup as the top, and no systemd. */
export const inContainer = (line) => {
  const mounts = 'umount /sys/fs/cgroup; mount -t cgroup2 none /sys/fs/cgroup; mount -t tmpfs none /run';
  return `unshare --cgroup --mount sh -ec ${shellQuote(`${mounts}; exec ${line}`)}`;
};

export const nest = (ways, line) => ways.reduceRight((inner, way) => way(inner), line);

export function addUser(name) {
  sh(`id ${name} >/dev/null 2>&1 || useradd --create-home --shell /bin/bash ${name}`);
  return Number(sh(`id -u ${name}`));
}

const user = { checkout: process.cwd(), env: process.env };
let started = 0;

/** The local driver, started in the given ways. Its channel to the test is stdin, which all of them pass on. */
export async function startIn(ways) {
  const dataDir = `/var/tmp/data-${process.pid}-${started++}`;
  const channel = 'env NODE_CHANNEL_FD=0 NODE_CHANNEL_SERIALIZATION_MODE=advanced';
  user.node = (args) => {
    const line = nest(ways, `${channel} ${process.execPath} ${args.join(' ')}`);
    return ['sh', ['-c', `unset NODE_CHANNEL_FD; exec <&3 3<&-; ${line}`]];
  };
  const owner = startOwner(user, { dataDir });
  await owner.list();
  const commandLine = `${[process.execPath, user.bundle, dataDir].join('\0')}\0`;
  const pid = Number(namesIn('/proc').find((name) => readIfThere(`/proc/${name}/cmdline`) === commandLine));
  return {
    ...owner,
    pid,
    limits: async () => (await owner.diagnose()).find(({ name }) => name === 'limits'),
    /** Those of its sandboxes and of the launcher that waits, wherever they are. */
    cgroups: () => sh(`find /sys/fs/cgroup -ignore_readdir_race -name 'warmbox-${pid}_*'`).split('\n').filter(Boolean),
  };
}

export function cgroupOf(pid) {
  return join('/sys/fs/cgroup', readFileSync(`/proc/${pid}/cgroup`, 'utf8').trim().slice('0::'.length));
}
