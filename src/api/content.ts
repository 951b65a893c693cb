import type { Content } from './chat.js';
import { WarmboxError } from './errors.js';

const encoder = new TextEncoder();

export function isWhole(data: unknown): data is string | Uint8Array | Blob {
  return typeof data === 'string' || data instanceof Uint8Array || data instanceof Blob;
}

/**
 * Whether `data` is `Content`. A Node stream that fails before it is read would end the caller's process, so this also
 * keeps its error for the reader.
 */
export function acceptContent(data: unknown): data is Content {
  if (isWhole(data)) return true;
  const stream: { on?(event: 'error', listener: () => void): unknown } = Object(data);
  stream.on?.('error', () => {});
  return Symbol.asyncIterator in stream;
}

/** Any `Content` as a stream of bytes. */
export async function* chunksOf(content: Content): AsyncGenerator<Uint8Array> {
  if (typeof content === 'string') yield encoder.encode(content);
  else if (content instanceof Uint8Array) yield content;
  else {
    for await (const chunk of content instanceof Blob ? content.stream() : content) {
      if (typeof chunk === 'string') yield encoder.encode(chunk);
      else if (chunk instanceof Uint8Array) yield chunk;
      else throw new WarmboxError('INVALID_INPUT', 'The stream gave something other than text or bytes.');
    }
  }
}

const decoder = new TextDecoder('utf-8', { ignoreBOM: true });

/** Bytes as text, exactly: a leading BOM stays. */
export function textOf(bytes: Uint8Array): string {
  return decoder.decode(bytes);
}

/** A script as it is stored, hashed and run: no BOM, and LF line ends. */
export function normalizeScript(text: string): string {
  return text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');
}

/** One word for bash, whatever it holds. */
export function shellQuote(word: string): string {
  return /^[\w./:@%+,-]+$/.test(word) ? word : `'${word.replaceAll("'", `'\\''`)}'`;
}
