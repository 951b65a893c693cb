import { chmodSync, chownSync, existsSync, mkdirSync, renameSync, rmdirSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { codeOf, WarmboxError } from '../../../api/errors.js';
import type { Host } from './host.js';
import { endRecordedProcesses } from './process-record.js';
import { namesIn, stampedName, stampIsAlive } from './processes.js';
import { deleteTree, runProgram } from './run-program.js';

/** A sandbox writes to two overlays, `/` and `/usr`: one overlay cannot place the host's /usr below its top. */
export const LAYERS = ['root', 'usr'] as const;

export type Folders = ReturnType<typeof foldersIn>;

/** Where sandboxes and snapshots keep their files. The host writes beside their layers, never inside them. */
export function foldersIn(dataDir: string, host: Host) {
  const top = join(dataDir, 'local');
  const sandbox = (id: string) => join(top, 'sandboxes', checked(id));
  const snapshot = (name: string) => join(top, 'snapshots', checked(name));
  const trash = join(top, 'trash');

  /** By rename first, so that a crash leaves all of it or none. */
  async function discard(folder: string): Promise<void> {
    if (!existsSync(folder)) return;
    const doomed = join(trash, stampedName());
    try {
      mkdirSync(trash, { recursive: true, mode: 0o700 });
      renameSync(folder, doomed);
    } catch (error) {
      if (codeOf(error) === 'ENOENT') return;
      // A full disk has no room for a new name, and deleting is its cure.
      if (codeOf(error) === 'ENOSPC') return deleteTree(folder);
      throw error;
    }
    await deleteTree(doomed);
  }

  return {
    sandbox,
    snapshot,
    discard,
    exists: (id: string) => existsSync(join(sandbox(id), 'mount')),
    list: () => ({ sandboxes: namesIn(join(top, 'sandboxes')), snapshots: namesIn(join(top, 'snapshots')) }),

    create(id: string): void {
      mkdirSync(sandbox(id), { recursive: true, mode: 0o700 });
      for (const layer of LAYERS) {
        mkdirSync(join(sandbox(id), `${layer}.work`), { recursive: true });
        mkdirSync(join(sandbox(id), layer), { recursive: true, mode: 0o755 });
        if (host.sandboxId) chownSync(join(sandbox(id), layer), host.sandboxId, host.sandboxId);
      }
      mkdirSync(join(sandbox(id), 'mount'));
    },

    /** Waits out an earlier run, then clears the mark by which overlayfs refuses to mount a volatile layer again. */
    async release(id: string): Promise<void> {
      await endRecordedProcesses(sandbox(id));
      for (const layer of LAYERS) {
        const work = join(sandbox(id), `${layer}.work`, 'work');
        try {
          for (const part of ['', 'incompat', 'incompat/volatile']) chmodSync(join(work, part), 0o700);
          rmSync(join(work, 'incompat/volatile/dirty'), { force: true });
          rmdirSync(join(work, 'incompat/volatile'));
        } catch (error) {
          if (codeOf(error) !== 'ENOENT') throw error;
        }
      }
    },

    async publish(id: string, name: string): Promise<void> {
      // Many chats will rest on these files, so they reach the disk before their name does.
      await runProgram('sync', ['--file-system', sandbox(id)]);
      mkdirSync(join(top, 'snapshots'), { recursive: true, mode: 0o700 });
      try {
        renameSync(sandbox(id), snapshot(name));
      } catch (error) {
        if (codeOf(error) !== 'ENOTEMPTY') throw error;
        await discard(sandbox(id));
      }
    },

    async emptyTrash(): Promise<void> {
      for (const name of namesIn(trash)) if (!stampIsAlive(name)) await discard(join(trash, name));
    },
  };
}

function checked(name: string): string {
  if (/^\w[\w-]{0,199}$/.test(name)) return name;
  throw new WarmboxError('INVALID_INPUT', `"${name}" cannot name a sandbox or snapshot. Use letters and digits.`);
}
