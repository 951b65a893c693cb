import { type ChildProcess, spawn } from 'node:child_process';
import { Socket } from 'node:net';
import { shellQuote } from '../../../api/content.js';
import { frameScript } from '../../../wire/spawner.js';
import { RUN_NEXT_SCRIPT } from './boot-script.js';
import { type Host, SYSTEM_PATH } from './host.js';
import type { Cgroup } from './limits/cgroups.js';
import { MOUNTED } from './mount-script.js';
import { kill } from './processes.js';

/** A shell in new namespaces and cgroups, with the rights to mount there. It waits for scripts on descriptor 3. */
export type Launcher = {
  /** The `wrapScript` that it has been sent. */
  wrap?: string;
  child: ChildProcess;
  cgroup: Cgroup;
  /** True when only bubblewrap is left to run; false if it ended first. */
  mounted: Promise<boolean>;
  exited: Promise<unknown>;
  closed: Promise<unknown>;
  /** The start of its errors. */
  said(): string;
};

const KEPT_STDERR = 4096;

/** The route makes every address local, so that the guest can accept connections to those that the policy allows. */
const NETWORK = 'link set lo up\nroute add local 0.0.0.0/0 dev lo';

function startLauncher(host: Host, cgroup: Cgroup): Launcher {
  const script = [
    // Node passes on the descriptors that its own parent left open.
    `for fd in /proc/self/fd/*; do fd=\${fd##*/}; if ((fd > 3)); then exec {fd}>&-; fi; done`,
    ...cgroup.joinFiles.map((file) => `echo 0 >${shellQuote(file)}`),
    'echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start',
    `ip -batch - <<END &\n${NETWORK}\nEND`,
    RUN_NEXT_SCRIPT,
  ].join('\n');
  const namespaces = ['--mount', '--net', ...(host.sandboxId ? [] : ['--user', '--map-root-user'])];
  const child = spawn(host.unshare, [...namespaces, 'bash', '--norc', '-ec', script], {
    cwd: '/',
    env: { PATH: SYSTEM_PATH },
    // A session of its own has no terminal to type into, and gets no Ctrl-C meant for the owner.
    detached: true,
    stdio: ['pipe', 'pipe', 'pipe', 'pipe'],
  });
  let said = '';
  child.on('error', (error) => {
    said += error.message;
  });
  const after = (event: string) => new Promise((resolve) => child.on(event, resolve).on('error', resolve));
  const exited = after('exit');
  const mounted = new Promise<boolean>((resolve) => {
    child.stderr?.on('data', (chunk: Buffer) => {
      if (said.length < KEPT_STDERR) said += chunk.toString('utf8', 0, KEPT_STDERR);
      if (said.includes(MOUNTED)) resolve(true);
    });
    void exited.then(() => resolve(false));
  });
  for (const pipe of pipesOf(child)) pipe.on('error', () => {});
  return { child, cgroup, mounted, exited, closed: after('close'), said: () => said.replace(MOUNTED, '') };
}

const pipesOf = (child: ChildProcess) => [...(child.stdio ?? [])].filter((pipe) => pipe instanceof Socket);
const isRunning = ({ child }: Launcher) => child.pid !== undefined && child.exitCode === null && !child.signalCode;

function keepOwnerAlive({ child }: Launcher, keep: boolean): void {
  for (const handle of [child, ...pipesOf(child)]) handle[keep ? 'ref' : 'unref']();
}

/** A `wrapScript` first, and then a `mountScript`. */
export function sendScript({ child }: Launcher, script: string): void {
  const control = child.stdio?.[3];
  if (control instanceof Socket) control.write(frameScript(script));
}

function wrapped(launcher: Launcher, wrap: string): Launcher {
  if (launcher.wrap === undefined) sendScript(launcher, wrap);
  launcher.wrap ??= wrap;
  return launcher;
}

export async function discardLauncher(launcher: Launcher): Promise<void> {
  keepOwnerAlive(launcher, true);
  if (launcher.child.pid && isRunning(launcher)) kill(-launcher.child.pid);
  for (const pipe of pipesOf(launcher.child)) pipe.destroy();
  await launcher.closed;
  await launcher.cgroup.remove();
}

/** Keeps one launcher waiting, which takes a fork, up to five programs and the move into a cgroup out of the next start. */
export function launcherSupply(host: Host, createCgroup: () => Cgroup) {
  let waiting: Launcher | undefined;
  let lastWrap: string | undefined;

  function fill(): void {
    if (waiting) return;
    try {
      waiting = startLauncher(host, createCgroup());
      keepOwnerAlive(waiting, false);
    } catch {
      // The next start meets the same fault, and has a caller to tell.
    }
  }

  return {
    take(wrap: string): Launcher {
      const launcher = waiting;
      waiting = undefined;
      if (launcher && isRunning(launcher) && (launcher.wrap ?? wrap) === wrap) {
        keepOwnerAlive(launcher, true);
        return wrapped(launcher, wrap);
      }
      if (launcher) void discardLauncher(launcher);
      return wrapped(startLauncher(host, createCgroup()), wrap);
    },
    fill,
    /** Not after the first start, which for a command line is the only one. After two alike, a third is likely. */
    refill(wrap: string): void {
      if (lastWrap !== undefined) fill();
      if (waiting && wrap === lastWrap) wrapped(waiting, wrap);
      lastWrap = wrap;
    },
    async close(): Promise<void> {
      const launcher = waiting;
      waiting = undefined;
      if (launcher) await discardLauncher(launcher);
    },
  };
}
