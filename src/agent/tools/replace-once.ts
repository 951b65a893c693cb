import { WarmboxError } from '../../api/errors.js';
import { refuseUtf16 } from './encoding.js';

export type Edit = { path: string; oldContent: string; newContent: string };

// Latin-1 holds one byte in each character, so bytes that are not UTF-8 come through unchanged.
function asBytes(text: string): string {
  return Buffer.from(text).toString('latin1');
}

/** Where the character at `index` of the file with LF line ends is in the file itself. */
function offsetIn(file: string, index: number): number {
  let offset = index;
  for (let at = file.indexOf('\r\n'); at !== -1 && at < offset; at = file.indexOf('\r\n', at + 2)) offset++;
  return offset;
}

function onlyMatch(text: string, wanted: string, path: string): number {
  const index = text.indexOf(wanted);
  if (index === -1) {
    throw new WarmboxError('INVALID_INPUT', `oldContent is not in ${path}. Read the file, and copy the text exactly.`);
  }
  if (text.includes(wanted, index + 1)) {
    throw new WarmboxError('INVALID_INPUT', `oldContent is in ${path} more than once. Add the lines around it.`);
  }
  return index;
}

/** Replaces the one match and keeps every other byte. LF in an edit stands for the line end that the file has there. */
export function replaceOnce(bytes: Buffer, { path, oldContent, newContent }: Edit): Buffer {
  refuseUtf16(path, bytes);
  const file = bytes.toString('latin1');
  const wanted = asBytes(oldContent);
  const splice = (start: number, end: number, text: string): Buffer =>
    Buffer.concat([bytes.subarray(0, start), Buffer.from(text), bytes.subarray(end)]);

  if (oldContent.includes('\r')) {
    const start = onlyMatch(file, wanted, path);
    return splice(start, start + wanted.length, newContent);
  }
  const index = onlyMatch(file.replaceAll('\r\n', '\n'), wanted, path);
  const start = offsetIn(file, index);
  const lineEnd = file.includes('\n', start) ? file.indexOf('\n', start) : file.lastIndexOf('\n');
  const text = file[lineEnd - 1] === '\r' ? newContent.replace(/\r?\n/g, '\r\n') : newContent;
  return splice(start, offsetIn(file, index + wanted.length), text);
}
