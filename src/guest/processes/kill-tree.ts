import { attempt } from '../failures.js';
import { otherPids, readProc, type Tag, tagOf } from './tags.js';

const MAX_WAIT_MS = 3000;
const MAX_LISTED = 50;
const MAX_COMMAND_LINE = 200;

export const pause = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));

export function sendSignal(pid: number, signal: NodeJS.Signals): boolean {
  return attempt(() => process.kill(pid, signal)) === true;
}

export function statusOf(pid: number): { alive: boolean; parent: number; session: number } {
  const stat = readProc(pid, 'stat') ?? ') X';
  const [state, parent, , session] = stat.slice(stat.lastIndexOf(')') + 2).split(' ');
  return { alive: state !== 'Z' && state !== 'X', parent: Number(parent), session: Number(session) };
}

/** Stops them all before killing any, or survivors would fork into the room that the dead leave. */
async function killMatching(matches: (pid: number, found: Set<number>) => boolean): Promise<void> {
  const found = new Set<number>();
  const giveUpAt = Date.now() + MAX_WAIT_MS;
  // Two clean scans, since a process that forks and exits during one is missed by it.
  for (let cleanScans = 0; cleanScans < 2 && Date.now() < giveUpAt; ) {
    cleanScans++;
    for (const pid of otherPids()) {
      if (found.has(pid) || !matches(pid, found) || !sendSignal(pid, 'SIGSTOP')) continue;
      found.add(pid);
      cleanScans = 0;
    }
  }
  for (const pid of found) sendSignal(pid, 'SIGKILL');
  for (const pid of found) while (statusOf(pid).alive && Date.now() < giveUpAt) await pause(1);
}

/** Ends a shell and all that it started. Its session and children count too, in case they have changed their tag. */
export function killTree(shell: number, tag: Tag, ownSession?: number): Promise<void> {
  sendSignal(-shell, 'SIGSTOP');
  return killMatching((pid, found) => {
    if (tagOf(pid) === tag) return true;
    const { parent, session } = statusOf(pid);
    return session === ownSession || found.has(parent);
  });
}

/** Ends what a shell that has exited left behind. */
export const killTagged = (tag: Tag): Promise<void> => killMatching((pid) => tagOf(pid) === tag);

/** Ends everything that the guest has started. A container's other processes are not in a session of its making. */
export function killWorkloads(): Promise<void> {
  const own = statusOf(process.pid).session;
  return killMatching((pid) => {
    const { parent, session } = statusOf(pid);
    return session !== own && parent !== 0;
  });
}

export function commandLinesOf(tag: Tag): string[] {
  return otherPids()
    .filter((pid) => tagOf(pid) === tag && statusOf(pid).alive)
    .slice(0, MAX_LISTED)
    .map((pid) => (readProc(pid, 'cmdline') || readProc(pid, 'comm') || '').replaceAll('\0', ' ').trim())
    .map((line) => line.slice(0, MAX_COMMAND_LINE))
    .filter((line) => line !== '');
}
