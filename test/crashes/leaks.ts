import { existsSync, lstatSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { openStore } from '../../src/store/store.js';

/** The processes of every sandbox on this machine that has this skill. */
export function sandboxProcesses(skill) {
  const reaches = (pid) => {
    try {
      return lstatSync(`/proc/${pid}/root/workspace/skills/${skill}`).isSymbolicLink();
    } catch {
      return false;
    }
  };
  return readdirSync('/proc').filter((name) => /^\d/.test(name) && reaches(name));
}

/** With no owner running, each folder, row and blob belongs to something, and no process or mount is left. */
export async function expectNothingLeaked(dataDir, skill, { snapshots }) {
  const store = await openStore({ dataDir });
  const column = async (table, name) =>
    (await store.db.selectFrom(table).select(name).execute())
      .map((row) => row[name])
      .filter(Boolean)
      .sort();
  const inFolder = (name) => {
    const folder = join(dataDir, 'local', name);
    return existsSync(folder) ? readdirSync(folder).sort() : [];
  };
  try {
    expect(await column('sandboxes', 'id')).toEqual(await column('chats', 'sandbox'));
    expect(inFolder('sandboxes')).toEqual(await column('chats', 'sandbox'));
    expect(inFolder('snapshots')).toEqual(await column('snapshots', 'id'));
    expect(inFolder('trash')).toEqual([]);
    expect(await column('snapshots', 'status')).toEqual(Array(snapshots).fill('ready'));
    expect(await column('blobs', 'id')).toEqual(await column('versions', 'blob'));
    expect([await column('owners', 'id'), await column('chats', 'owner')]).toEqual([[], []]);
  } finally {
    await store.close();
  }
  await expect.poll(() => sandboxProcesses(skill), { timeout: 10_000 }).toEqual([]);
  expect(readFileSync('/proc/self/mountinfo', 'utf8')).not.toContain(dataDir);
}
