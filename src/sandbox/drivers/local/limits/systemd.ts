import { spawnSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { SYSTEM_PATH } from '../host.js';

/** `user` is the id of the user whose own systemd runs it, if the system's does not. */
export type Unit = { name: string; user: string | undefined };

export const hasSystemd = () => existsSync('/run/systemd/system');

/** The service or scope that a cgroup stands for. */
export function unitOf(folder: string): Unit | undefined {
  // systemd puts an underscore before a name that could be one of the kernel's.
  const name = /\/_?([^/]+\.(?:service|scope))$/.exec(folder)?.[1];
  return name && hasSystemd() ? { name, user: /\/user@(\d+)\.service\//.exec(folder)?.[1] } : undefined;
}

/**
 * For a unit whose cgroup this process can write to. That is not enough: without `Delegate=yes`, systemd stops the whole
 * unit when one sandbox passes its memory limit, and takes the controllers back at its next reload.
 */
export function isDelegated({ name, user }: Unit): boolean {
  // The system's systemd lets an ordinary user write only to what it has delegated.
  if (!user && process.getuid?.() !== 0) return true;
  const question = [user ? '--user' : '--system', 'show', '--property=Delegate', '--', name];
  const env = { PATH: SYSTEM_PATH, ...(user && { XDG_RUNTIME_DIR: `/run/user/${user}` }) };
  return spawnSync('systemctl', question, { env, encoding: 'utf8', timeout: 10_000 }).stdout === 'Delegate=yes\n';
}
