import type { ClientRequest, IncomingHttpHeaders, IncomingMessage, ServerResponse } from 'node:http';
import { codeOf, messageOf } from '../../api/errors.js';

const HOP_BY_HOP = /^(?:connection|keep-alive|proxy-.*|te|upgrade|expect)$/;

export function endToEndHeaders(message: IncomingMessage): IncomingHttpHeaders {
  return Object.fromEntries(Object.entries(message.headers).filter(([name]) => !HOP_BY_HOP.test(name)));
}

/** How a failed connection is told to an HTTP client. Most show the status line only, so the reason is there too. */
export function failureOf(error: unknown): { status: number; reason: string; body: string } {
  const body = `${messageOf(error)}\n`;
  return codeOf(error) === 'NETWORK_REFUSED'
    ? { status: 403, reason: 'Refused by the network policy', body }
    : { status: 502, reason: 'Could not connect', body };
}

/** Passes one HTTP request on, and its answer back, at the pace of the slower side. */
export async function relay(
  request: IncomingMessage,
  response: ServerResponse,
  open: () => ClientRequest | Promise<ClientRequest>,
): Promise<void> {
  function fail(error: unknown): void {
    if (response.writableEnded) return;
    if (response.headersSent) return void response.destroy();
    const { status, reason, body } = failureOf(error);
    response.writeHead(status, reason, { 'content-type': 'text/plain; charset=utf-8' }).end(body);
  }

  try {
    const onward = (await open()).on('error', fail);
    const { socket } = request;
    const drop = (): void => void onward.destroy();
    if (socket.destroyed) return drop();
    // The socket's event, since a pipelined response that is still queued gets none of its own.
    socket.setMaxListeners(0).once('close', drop);
    onward.once('close', () => socket.off('close', drop));
    onward.once('response', (answer) => {
      // Framing is chosen anew for this client, which may speak HTTP/1.0.
      const { 'transfer-encoding': _, ...headers } = endToEndHeaders(answer);
      try {
        response.writeHead(answer.statusCode ?? 502, answer.statusMessage, headers);
        answer.on('error', fail).pipe(response);
      } catch {
        response.destroy();
      }
    });
    request.pipe(onward);
  } catch (error) {
    fail(error);
  }
}
