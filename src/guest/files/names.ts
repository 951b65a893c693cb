import { isUtf8 } from 'node:buffer';

// A name need not be UTF-8. The high bytes of one that is not travel as lone surrogates, which JSON keeps.
const ESCAPE = 0xdc00;
const escapedByte = /([\udc80-\udcff])/u;

export function nameFromBytes(bytes: Buffer): string {
  if (isUtf8(bytes)) return bytes.toString();
  return String.fromCharCode(...Array.from(bytes, (byte) => (byte < 0x80 ? byte : ESCAPE + byte)));
}

/** `path` as the file system knows it. */
export function onDisk(path: string): string | Buffer {
  if (!escapedByte.test(path)) return path;
  const parts = path.split(escapedByte);
  return Buffer.concat(parts.map((part, at) => (at % 2 ? Buffer.of(part.charCodeAt(0) - ESCAPE) : Buffer.from(part))));
}
