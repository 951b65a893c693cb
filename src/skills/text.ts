import { isUtf8 } from 'node:buffer';

const encodingByMark: Record<string, string> = { fffe: 'utf-16le', feff: 'utf-16be' };

function markedEncoding(bytes: Buffer): string | undefined {
  return encodingByMark[bytes.toString('hex', 0, 2)];
}

/** UTF-8, or UTF-16 with its mark, as PowerShell and Notepad write it. */
export function isUnicodeText(bytes: Buffer): boolean {
  return markedEncoding(bytes) !== undefined || (isUtf8(bytes) && !bytes.includes(0));
}

function withLineFeeds(text: string): string {
  // Among line feeds, a lone CR is the author's own: a progress bar, say.
  return text.replace(text.includes('\n') ? /(?<!\r)\r+\n/g : /\r/g, '\n');
}

/** Text with no byte order mark, and LF line ends. */
export function decodeText(bytes: Buffer): string {
  return withLineFeeds(new TextDecoder(markedEncoding(bytes)).decode(bytes).replace(/^\uFEFF+/, ''));
}

/** A text file as Linux needs it, however it was saved. Doing it twice changes nothing more. */
export function toUnixText(bytes: Buffer): Buffer {
  if (isUnicodeText(bytes)) return Buffer.from(decodeText(bytes));
  // A NUL means a binary payload, as installers have. Other encodings keep every byte but their line ends.
  return bytes.includes(0) ? bytes : Buffer.from(withLineFeeds(bytes.toString('latin1')), 'latin1');
}
