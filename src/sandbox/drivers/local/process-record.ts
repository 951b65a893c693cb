import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { WarmboxError } from '../../../api/errors.js';
import { readIfThere } from './host.js';
import { kill, processesNamed, stampIsAlive, stampOf, statusOf } from './processes.js';

// A file beside a sandbox's layers names the two processes that hold its mounts: the launcher, which becomes
// bubblewrap, and the sandbox's pid 1, which bubblewrap appends. Any later owner can end them and wait for them.

const PATIENCE_MS = 30_000;

export const RECORD_FILE = 'processes';

const recordIn = (folder: string) => join(folder, RECORD_FILE);

export function recordLauncher(folder: string, pid: number): void {
  // A new file, as ext4 makes the rewriting of an old one wait for the disk.
  rmSync(recordIn(folder), { force: true });
  writeFileSync(recordIn(folder), `launcher ${stampOf(pid)}\n`);
}

/** Those of the recorded processes that still run. With `only`, none unless that is the recorded launcher. */
export function recordedProcesses(folder: string, only?: number): { launcher?: number; init?: number } {
  const text = readIfThere(recordIn(folder));
  const [stamp = '', launcher] = /launcher (\d+)\S+/.exec(text) ?? [];
  if (only !== undefined && only !== Number(launcher)) return {};
  const init = Number(/"child-pid": (\d+)/.exec(text)?.[1]);
  const status = init ? statusOf(init) : undefined;
  const sameBoot = stamp.slice(-8) === stampOf(process.pid).slice(-8);
  return {
    launcher: stampIsAlive(stamp) ? Number(launcher) : undefined,
    init: sameBoot && status?.name === 'bwrap' && status.session === Number(launcher) ? init : undefined,
  };
}

/** Resolves once nothing has the sandbox's layers mounted. With `only`, a later owner's run is left alone. */
export async function endRecordedProcesses(folder: string, only?: number): Promise<void> {
  const began = Date.now();
  for (;;) {
    const { launcher, init } = recordedProcesses(folder, only);
    // Pid 1 takes all others with it and ends last. The launcher then reaps it and exits.
    if (init) kill(init);
    else if (launcher) kill(-launcher);
    else return;
    const waited = Date.now() - began;
    if (waited > PATIENCE_MS) {
      const cause = `Process ${init ?? launcher} of the sandbox in ${folder} does not end`;
      throw new WarmboxError('SANDBOX_UNAVAILABLE', `${cause}. Check the disk for faults, then try again.`);
    }
    await sleep(1 + waited / 10);
  }
}

/** A pid 1 waits for ever if its launcher is killed in the instant after making it, before either is recorded. */
export function endAbandonedProcesses(): void {
  for (const pid of processesNamed('bwrap')) {
    const session = statusOf(pid)?.session;
    const isOurs = readIfThere(`/proc/${pid}/cmdline`).includes('/.warmbox/guest.cjs');
    if (isOurs && session && !statusOf(session)) kill(pid);
  }
}
