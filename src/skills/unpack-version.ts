import { readPack } from '../wire/pack.js';
import type { Entry } from './items.js';
import { createSpool, fileAt } from './spool.js';

/** Gives `use` a stored version's files, to read in any order. */
export async function withEntries<T>(
  pack: AsyncIterable<Uint8Array>,
  use: (entries: Entry[]) => Promise<T>,
): Promise<T> {
  const contents = createSpool();
  const entries: Entry[] = [];
  try {
    await readPack(pack, {
      entry({ path, type, mode, size, target = '' }) {
        if (type === 'file') entries.push({ path, item: fileAt(contents, contents.size, size, (mode & 0o100) !== 0) });
        else entries.push({ path, item: type === 'link' ? { type, target } : { type: 'folder' } });
      },
      data: contents.append,
      endEntry() {},
    });
    return await use(entries);
  } finally {
    contents.close();
  }
}
