import * as z from 'zod';
import { WarmboxError } from '../api/errors.js';
import type { Guest } from '../sandbox/guest.js';
import { type GuestCalls, type ListedFile, MAX_LISTED_FILES, tooManyToList } from '../wire/protocol.js';

const MAX_LIST_BYTES = 64 * 2 ** 20;

const listedFileSchema = z.object({
  // Callers join it to paths of their own, so it must stay below the listed folder.
  path: z.string().refine((path) => !/(^|\/)\.{0,2}(\/|$)|\0/.test(path)),
  type: z.enum(['file', 'directory', 'link', 'other']),
  size: z.number(),
  modifiedAt: z.number(),
  executable: z.boolean().optional(),
  target: z.string().optional(),
});

export async function listFiles(guest: Guest, params: GuestCalls['listFiles']['params']): Promise<ListedFile[]> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  await guest.call('listFiles', params, {
    onData(data) {
      bytes += data.length;
      if (bytes > MAX_LIST_BYTES) throw tooManyToList(params.path);
      chunks.push(data);
    },
  });
  const lines = Buffer.concat(chunks)
    .toString()
    .split('\n', MAX_LISTED_FILES + 2)
    .slice(0, -1);
  if (lines.length > MAX_LISTED_FILES) throw tooManyToList(params.path);
  try {
    return lines.map((line) => listedFileSchema.parse(JSON.parse(line)));
  } catch {
    throw new WarmboxError(
      'SANDBOX_UNAVAILABLE',
      'The sandbox sent a list of files that is not valid. Put the chat to sleep, then try again.',
    );
  }
}
