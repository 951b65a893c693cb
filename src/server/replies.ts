import type { OutgoingHttpHeaders, ServerResponse } from 'node:http';
import type { ErrorCode, WarmboxError } from '../api/errors.js';
import { BYTES, type WireError } from '../api/operations/wire.js';

const STALL_MS = 10 * 60_000;

export const statusOfCode: Record<ErrorCode, number> = {
  INVALID_INPUT: 400,
  UNAUTHORIZED: 401,
  FORBIDDEN: 403,
  NETWORK_REFUSED: 403,
  NOT_FOUND: 404,
  IN_USE: 409,
  CHAT_BUSY: 409,
  LIMIT_EXCEEDED: 413,
  INVALID_PACKAGE: 422,
  MODEL_UNAVAILABLE: 424,
  RATE_LIMITED: 429,
  CANCELLED: 499,
  INTERNAL: 500,
  SANDBOX_UNAVAILABLE: 503,
  STORE_UNAVAILABLE: 503,
  SERVER_UNAVAILABLE: 503,
  DISK_FULL: 507,
};

export function wireError({ code, message }: WarmboxError): WireError {
  return { code, message };
}

export function sendText(response: ServerResponse, status: number, type: string, text: string): void {
  response.writeHead(status, {
    'content-type': type,
    'content-length': Buffer.byteLength(text),
    'cache-control': 'no-store',
    'x-content-type-options': 'nosniff',
  });
  response.end(text);
}

export function sendJson(response: ServerResponse, value: unknown, status = 200): void {
  sendText(response, status, 'application/json', `${JSON.stringify(value)}\n`);
}

export function sendError(response: ServerResponse, error: WarmboxError): void {
  if (response.writableEnded) return;
  // A download that failed midway must not look whole.
  if (response.headersSent) return void response.destroy();
  if (error.code === 'UNAUTHORIZED') response.setHeader('www-authenticate', 'Bearer');
  if (error.code === 'RATE_LIMITED') response.setHeader('retry-after', '1');
  sendJson(response, { error: wireError(error) }, statusOfCode[error.code]);
}

const drains = new WeakMap<ServerResponse, Promise<void>>();

/** Writes, and returns a promise if the caller is behind. One that reads nothing for long is hung up on. */
export function writePaced(response: ServerResponse, data: string | Uint8Array): Promise<void> | undefined {
  if (response.destroyed || response.writableEnded || response.write(data)) return undefined;
  const drained =
    drains.get(response) ??
    new Promise<void>((resolve) => {
      const timer = setTimeout(() => response.destroy(), STALL_MS);
      const done = (): void => {
        clearTimeout(timer);
        drains.delete(response);
        response.off('drain', done).off('close', done);
        resolve();
      };
      response.on('drain', done).on('close', done);
    });
  drains.set(response, drained);
  return drained;
}

export async function sendStream(response: ServerResponse, body: ReadableStream<Uint8Array> | null): Promise<void> {
  if (body) {
    const reader = body.getReader();
    const cancel = (): void => void reader.cancel().catch(() => {});
    if (response.destroyed || response.req.method === 'HEAD') cancel();
    else response.on('close', cancel);
    for (let next = await reader.read(); !next.done; next = await reader.read()) await writePaced(response, next.value);
  }
  response.end();
}

/** Whatever a sandbox made is saved by a browser, and never shown or run as a page of this origin. */
export function downloadHeaders(fileName: string, type = BYTES): OutgoingHttpHeaders {
  const plain = fileName.replace(/[^\w. -]/g, '_');
  const exact = Buffer.from(fileName).toString('hex').replace(/../g, '%$&');
  return {
    'content-type': type,
    'content-disposition': `attachment; filename="${plain}"${plain === fileName ? '' : `; filename*=UTF-8''${exact}`}`,
    'content-security-policy': "default-src 'none'; sandbox",
    'x-content-type-options': 'nosniff',
    'cache-control': 'no-store',
  };
}
