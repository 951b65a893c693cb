import { accessSync, constants, existsSync, readFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { isAbsolute, join } from 'node:path';

/** The search path for the programs that build a sandbox. Not the caller's, which may hold wrappers or lack sbin. */
export const SYSTEM_PATH = '/usr/local/sbin:/usr/local/bin:/usr/sbin:/usr/bin:/sbin:/bin';

/** A copy of `unshare` that AppArmor lets make user namespaces, where `doctor --fix` had to install one. */
export const PERMITTED_UNSHARE = '/usr/local/lib/warmbox/unshare';

/** Above the ranges that distributions, subuid and systemd hand out; the second is for containers with 65,536 ids. */
const UNUSED_IDS = [2_000_065_533, 65_533];

export type Host = {
  /** The id that owns sandboxes when warmbox runs as root. Otherwise they belong to the user. */
  sandboxId: number | undefined;
  cacheDir: string;
  unshare: string;
};

export function describeHost(): Host {
  const xdg = process.env.XDG_CACHE_HOME;
  return {
    sandboxId: process.getuid?.() === 0 ? unusedId() : undefined,
    cacheDir: join(xdg && isAbsolute(xdg) ? xdg : join(homedir(), '.cache'), 'warmbox'),
    unshare: existsSync(PERMITTED_UNSHARE) && allows(PERMITTED_UNSHARE, constants.X_OK) ? PERMITTED_UNSHARE : 'unshare',
  };
}

function unusedId(): number | undefined {
  const ranges = readFileSync('/proc/self/uid_map', 'utf8')
    .trim()
    .split('\n')
    .map((line) => line.trim().split(/\s+/).map(Number));
  const id = UNUSED_IDS.find((id) => ranges.some(([first = 0, , count = 0]) => id >= first && id < first + count));
  // A root with no other id is an ordinary user in a namespace, unless that namespace maps it to the real root.
  return id ?? (ranges.some(([first, outside]) => first === 0 && outside === 0) ? UNUSED_IDS[1] : undefined);
}

export function hasProgram(name: string): boolean {
  return SYSTEM_PATH.split(':').some((folder) => allows(join(folder, name), constants.X_OK));
}

/** The text of a file that may be missing or closed to us, as those of /proc and /sys are at any moment. */
export function readIfThere(path: string): string {
  try {
    return readFileSync(path, 'utf8');
  } catch {
    return '';
  }
}

export function isInside(path: string, folder: string): boolean {
  return path === folder || path.startsWith(`${folder}/`);
}

export function allows(path: string, access: number): boolean {
  try {
    accessSync(path, access);
    return true;
  } catch {
    return false;
  }
}
