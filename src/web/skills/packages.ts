import { WarmboxError } from '../../api/errors.js';

export type ChosenFile = { path: string; file: File };
export type Package = { name: string; archive(): Promise<{ fileName: string; data: Blob }> };

// A zip without the 64-bit extension holds no more files, and a tab should hold no more bytes.
const MAX_FILES = 65_000;
const MAX_BYTES = 512 * 1024 * 1024;

/** What was dropped, as packages: each archive, each folder, or loose files around a SKILL.md. */
export function packagesOf(chosen: ChosenFile[]): Package[] {
  const files = chosen.map(({ path, file }) => ({ path: path.replace(/^\.?\//, ''), file }));
  if (files.some(({ path }) => /^skill\.md$/i.test(path))) return [zipped('skill', files)];
  const folders = new Map<string, ChosenFile[]>();
  const archives: Package[] = [];
  for (const { path, file } of files) {
    const [top = '', ...inside] = path.split('/');
    if (inside.length === 0) archives.push({ name: top, archive: async () => ({ fileName: top, data: file }) });
    else if (folders.has(top)) folders.get(top)?.push({ path, file });
    else folders.set(top, [{ path, file }]);
  }
  return [...archives, ...Array.from(folders, ([name, inside]) => zipped(name, inside))];
}

function zipped(name: string, files: ChosenFile[]): Package {
  return { name, archive: async () => ({ fileName: `${name}.zip`, data: await zip(name, files) }) };
}

async function zip(name: string, files: ChosenFile[]): Promise<Blob> {
  if (files.length > MAX_FILES || files.reduce((sum, { file }) => sum + file.size, 0) > MAX_BYTES) {
    throw new WarmboxError(
      'LIMIT_EXCEEDED',
      `${name} is too large to pack in a browser. Use "warmbox skill publish", which skips node_modules, .venv and .git.`,
    );
  }
  const { Zip, ZipPassThrough } = await import('fflate');
  const pieces: Blob[] = [];
  const archive = new Zip((error, piece) => {
    if (error) throw error;
    pieces.push(new Blob([new Uint8Array(piece)]));
  });
  for (const { path, file } of files) {
    const entry = new ZipPassThrough(path);
    archive.add(entry);
    entry.push(new Uint8Array(await file.arrayBuffer()), true);
  }
  archive.end();
  return new Blob(pieces);
}
