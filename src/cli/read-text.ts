import { createReadStream } from 'node:fs';
import { buffer } from 'node:stream/consumers';
import { WarmboxError } from '../api/errors.js';
import { decodeText, isUnicodeText } from '../skills/text.js';
import { fileError } from './local-files.js';

// Room for the largest app, in UTF-16.
const MAX_BYTES = 2 * 1024 * 1024;

/** A text file as editors save it: UTF-8, or UTF-16 with its mark, and either line end. */
export async function readTextFile(path: string): Promise<string> {
  const bytes = await buffer(createReadStream(path, { end: MAX_BYTES })).catch((error) => {
    throw fileError(error, 'read', path);
  });
  if (bytes.length > MAX_BYTES) {
    throw new WarmboxError('LIMIT_EXCEEDED', `${path} is over the limit of 2 MiB. Move its bulk into a skill.`);
  }
  if (!isUnicodeText(bytes)) {
    throw new WarmboxError('INVALID_INPUT', `${path} is neither UTF-8 nor UTF-16 text. Save it as UTF-8.`);
  }
  return decodeText(bytes);
}
