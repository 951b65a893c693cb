import { existsSync, mkdirSync, renameSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { codeOf } from '../../../../api/errors.js';
import { readIfThere } from '../host.js';
import { namesIn, processesNamed, stampedName, stampIsAlive } from '../processes.js';
import { deleteTree } from '../run-program.js';

const ENTRY = /\b(?:base|runtime)-[0-9a-f]{16}\b/g;
const KEEP_UNUSED_MS = 60 * 60_000;
const WAIT_FOR_OTHER_MS = 120_000;

const draftOf = (folder: string) => `${folder}.${stampedName()}`;

/** Makes `folder` appear whole or not at all. Waiting for another builder only saves work: the rename decides. */
export async function buildOnce(folder: string, fill: (draft: string) => Promise<void>): Promise<void> {
  const cacheDir = dirname(folder);
  const isBuilt = () => existsSync(join(folder, 'used'));
  const isBeingBuilt = () =>
    namesIn(cacheDir).some((name) => name.startsWith(`${basename(folder)}.`) && stampIsAlive(name));
  mkdirSync(cacheDir, { recursive: true, mode: 0o700 });
  const deadline = Date.now() + WAIT_FOR_OTHER_MS;
  while (!isBuilt() && isBeingBuilt() && Date.now() < deadline) await sleep(50);
  if (isBuilt()) return;

  const draft = draftOf(folder);
  mkdirSync(draft);
  try {
    await fill(draft);
    writeFileSync(join(draft, 'used'), '');
    if (existsSync(folder) && !isBuilt()) await discard(folder, deleteTree);
    renameSync(draft, folder);
  } catch (error) {
    await deleteTree(draft);
    if (!isBuilt()) throw error;
  }
}

/** Deletes dead builders' drafts, and entries that are not the newest, not mounted and not lately used. */
export async function pruneCache(cacheDir: string, remove = deleteTree): Promise<void> {
  const names = namesIn(cacheDir).filter((name) => name.match(ENTRY));
  for (const name of names) if (name.includes('.') && !stampIsAlive(name)) await discard(join(cacheDir, name), remove);

  const usedAt = (name: string) => statSync(join(cacheDir, name, 'used'), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  const stale = ['base', 'runtime'].flatMap((kind) =>
    names
      .filter((name) => name.startsWith(kind) && !name.includes('.'))
      .sort((a, b) => usedAt(b) - usedAt(a))
      .slice(1)
      .filter((name) => Date.now() - usedAt(name) > KEEP_UNUSED_MS),
  );
  if (stale.length === 0) return;
  const mounted = new Set(
    processesNamed('bwrap').flatMap((pid) => readIfThere(`/proc/${pid}/mountinfo`).match(ENTRY) ?? []),
  );
  for (const name of stale) {
    if (!mounted.has(name) && Date.now() - usedAt(name) > KEEP_UNUSED_MS) await discard(join(cacheDir, name), remove);
  }
}

async function discard(folder: string, remove: typeof deleteTree): Promise<void> {
  const doomed = draftOf(join(dirname(folder), `old-${basename(folder).split('.')[0]}`));
  try {
    renameSync(folder, doomed);
  } catch (error) {
    if (codeOf(error) === 'ENOENT') return;
    throw error;
  }
  await remove(doomed);
}
