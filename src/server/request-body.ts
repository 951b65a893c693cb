import { isUtf8 } from 'node:buffer';
import type { IncomingMessage } from 'node:http';
import { cancelled, WarmboxError } from '../api/errors.js';

// Room for the longest command, with every character escaped.
const MAX_JSON_BYTES = 8 * 1024 * 1024;
const LINGER_MS = 5000;

function jsonTooLarge(): WarmboxError {
  return new WarmboxError(
    'LIMIT_EXCEEDED',
    "The request's JSON is over the limit of 8 MiB. Upload large data as a file.",
  );
}

function declaredLength(request: IncomingMessage): number {
  return Number(request.headers['content-length'] ?? 0);
}

function parseJson(bytes: Buffer): unknown {
  if (!isUtf8(bytes)) throw new WarmboxError('INVALID_INPUT', "The request's body is not UTF-8. Send JSON in UTF-8.");
  try {
    // trim() drops a BOM too.
    return JSON.parse(bytes.toString().trim() || '{}');
  } catch {
    // The parser's own message quotes the body, which may hold a secret.
    throw new WarmboxError('INVALID_INPUT', "The request's body is not valid JSON. Check its quotes and commas.");
  }
}

export async function readJson(request: IncomingMessage): Promise<unknown> {
  if (declaredLength(request) > MAX_JSON_BYTES) throw jsonTooLarge();
  if (request.destroyed) throw cancelled();
  // Events, not an iterator: nearly every request comes this way.
  const bytes = await new Promise<Buffer>((resolve, reject) => {
    const chunks: Buffer[] = [];
    let size = 0;
    request.on('data', (chunk: Buffer) => {
      size += chunk.length;
      if (size <= MAX_JSON_BYTES) chunks.push(chunk);
      else reject(jsonTooLarge());
    });
    request.on('end', () => resolve(Buffer.concat(chunks))).on('error', () => reject(cancelled()));
  });
  return parseJson(bytes);
}

export async function collectJson(stream: AsyncIterable<Uint8Array>): Promise<unknown> {
  return parseJson(await collect(stream, MAX_JSON_BYTES, jsonTooLarge));
}

export async function collect(stream: AsyncIterable<Uint8Array>, max: number, tooLarge: () => Error): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of stream) {
    size += chunk.length;
    if (size > max) throw tooLarge();
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

/** The body as it arrives. It throws if the body is cut off, so half an upload never passes for a whole one. */
export function streamBody(request: IncomingMessage, maxMb: number): AsyncGenerator<Buffer> {
  let room = maxMb * 1024 * 1024;
  const tooLarge = (): WarmboxError =>
    new WarmboxError('LIMIT_EXCEEDED', `The upload is over the limit of ${maxMb} MiB. Split it, or raise maxUploadMb.`);
  if (declaredLength(request) > room) throw tooLarge();

  async function* chunks(): AsyncGenerator<Buffer> {
    try {
      // The connection must outlive a reader that gives up, to carry the error.
      for await (const chunk of request.iterator({ destroyOnReturn: false })) {
        room -= chunk.length;
        if (room < 0) break;
        yield chunk;
      }
    } catch {
      throw cancelled();
    }
    if (room < 0) throw tooLarge();
  }
  return chunks();
}

/** Closing on unread bytes would reset the connection and lose the reply, so the rest is thrown away for a while. */
export function discardRest(request: IncomingMessage): void {
  if (request.readableEnded) return;
  request.removeAllListeners('data').removeAllListeners('readable').resume();
  if (!request.complete) setTimeout(() => request.complete || request.destroy(), LINGER_MS).unref();
}
