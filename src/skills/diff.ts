import { isUtf8 } from 'node:buffer';
import { createHash } from 'node:crypto';
import { createTwoFilesPatch } from 'diff';
import type { FileChange } from '../api/results/skill.js';
import { type Entry, type FileItem, readStart, streamFile } from './items.js';
import { createPace } from './pace.js';

const MAX_TEXT_BYTES = 256 * 1024;
const MAX_PATCHES_LENGTH = 8 * 1024 * 1024;
// Comparing lines takes time in the square of this.
const MAX_EDITED_LINES = 2000;

type Side = Entry['item'] | undefined;

async function digest(path: string, file: FileItem): Promise<string> {
  const hash = createHash('sha256');
  for await (const chunk of streamFile(path, file)) hash.update(chunk);
  return hash.digest('hex');
}

async function haveSameBytes(path: string, a: FileItem, b: FileItem): Promise<boolean> {
  return a.size === b.size && (await digest(path, a)) === (await digest(path, b));
}

async function textOf(path: string, side: Side): Promise<string | undefined> {
  if (!side) return '';
  if (side.type !== 'file' || side.size > MAX_TEXT_BYTES) return undefined;
  const data = await readStart(path, side);
  return isUtf8(data) && !data.includes(0) ? data.toString() : undefined;
}

function describe(side: Side): string {
  if (side?.type === 'file') return `${side.executable ? 'an executable' : 'a'} file of ${side.size} bytes`;
  return side?.type === 'link' ? `a link to ${side.target}` : 'nothing';
}

async function unifiedDiff(path: string, a: Side, b: Side): Promise<string | undefined> {
  const [before, after] = [await textOf(path, a), await textOf(path, b)];
  if (before === undefined || after === undefined || before === after) return undefined;
  const [from, to] = [a ? `a/${path}` : '/dev/null', b ? `b/${path}` : '/dev/null'];
  const maxEditLength = a && b ? MAX_EDITED_LINES : MAX_TEXT_BYTES;
  const patch = createTwoFilesPatch(from, to, before, after, undefined, undefined, { context: 3, maxEditLength });
  return patch?.slice(patch.indexOf('--- '));
}

async function isSame(path: string, a: Side, b: Side): Promise<boolean> {
  if (a?.type === 'link' && b?.type === 'link') return a.target === b.target;
  return a?.type === 'file' && b?.type === 'file' && a.executable === b.executable && haveSameBytes(path, a, b);
}

export async function diffEntries(before: Entry[], after: Entry[]): Promise<FileChange[]> {
  const byPath = (entries: Entry[]): Map<string, Side> =>
    new Map(entries.filter(({ item }) => item.type !== 'folder').map(({ path, item }) => [path, item]));
  const [olds, news] = [byPath(before), byPath(after)];
  const pace = createPace();
  const changes: FileChange[] = [];
  let length = 0;
  for (const path of [...new Set([...olds.keys(), ...news.keys()])].sort()) {
    if (pace.isDue()) await pace.pause();
    const [a, b] = [olds.get(path), news.get(path)];
    if (await isSame(path, a, b)) continue;
    const lines = length < MAX_PATCHES_LENGTH ? await unifiedDiff(path, a, b) : undefined;
    const patch = lines ?? `Was ${describe(a)}, and is now ${describe(b)}.`;
    length += patch.length;
    changes.push({ path, change: a && b ? 'changed' : a ? 'removed' : 'added', patch });
  }
  return changes;
}
