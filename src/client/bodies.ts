import type { Content } from '../api/chat.js';
import { acceptContent, chunksOf, isWhole } from '../api/content.js';
import { toWarmboxError, WarmboxError } from '../api/errors.js';
import type { Body } from './transport.js';

/** A failure of the caller's own stream is a WarmboxError from here on, and so is not taken for a lost connection. */
async function* callersChunks(content: Content): AsyncGenerator<Uint8Array> {
  try {
    yield* chunksOf(content);
  } catch (error) {
    throw toWarmboxError(error);
  }
}

export function checked(content: Content | undefined): Content {
  if (acceptContent(content)) return content;
  throw new WarmboxError('INVALID_INPUT', 'Invalid data. must be text, bytes, a Blob or a stream');
}

export function rawBody(content: Content): Body {
  return isWhole(content) ? content : callersChunks(content);
}

function lengthOf(bytes: number): Uint8Array {
  return Uint8Array.of(bytes >>> 24, bytes >>> 16, bytes >>> 8, bytes);
}

export async function* partsBody(parts: Content[]): AsyncGenerator<Uint8Array> {
  for (const part of parts) {
    for await (const chunk of callersChunks(part)) {
      if (chunk.length === 0) continue;
      yield lengthOf(chunk.length);
      yield chunk;
    }
    yield lengthOf(0);
  }
}

export async function bytesOf(stream: ReadableStream<Uint8Array>): Promise<Uint8Array> {
  const reader = stream.getReader();
  const chunks: Uint8Array[] = [];
  for (let next = await reader.read(); !next.done; next = await reader.read()) chunks.push(next.value);
  const bytes = new Uint8Array(chunks.reduce((sum, chunk) => sum + chunk.length, 0));
  let offset = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, offset);
    offset += chunk.length;
  }
  return bytes;
}
