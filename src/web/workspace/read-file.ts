import type { Files } from '../../client/index.js';

export type FileContent =
  { kind: 'text'; text: string } | { kind: 'image'; blob: Blob } | { kind: 'unshown'; reason: string };

const MIB = 1024 * 1024;
// No SVG: it can hold scripts, so it is shown as text, like HTML.
const imageExtension = /\.(png|jpe?g|gif|webp|avif)$/i;

export function baseName(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

/** Reads a file to show it, and stops at once if it is too large for that. */
export async function readFile(files: Files, path: string, signal?: AbortSignal): Promise<FileContent> {
  const image = imageExtension.exec(path)?.[1]?.toLowerCase().replace('jpg', 'jpeg');
  const limit = image ? 16 : 1;
  const chunks: Uint8Array<ArrayBuffer>[] = [];
  let size = 0;
  const reader = (await files.stream(path, { signal })).getReader();
  for (let next = await reader.read(); !next.done; next = await reader.read()) {
    chunks.push(new Uint8Array(next.value));
    size += next.value.length;
    if (size > limit * MIB) {
      await reader.cancel();
      return { kind: 'unshown', reason: `It is larger than ${limit} MiB.` };
    }
  }
  if (image) return { kind: 'image', blob: new Blob(chunks, { type: `image/${image}` }) };
  const bytes = await new Blob(chunks).arrayBuffer();
  try {
    const text = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(bytes);
    if (!text.includes('\0')) return { kind: 'text', text };
  } catch {
    // Decoding it loosely would damage the file on the next save.
  }
  return { kind: 'unshown', reason: 'It is not UTF-8 text.' };
}
