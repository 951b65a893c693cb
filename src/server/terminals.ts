import type { IncomingMessage } from 'node:http';
import { type WebSocket, WebSocketServer } from 'ws';
import * as z from 'zod';
import type { Terminal } from '../api/chat.js';
import { toWarmboxError, WarmboxError } from '../api/errors.js';
import { terminalSizeSchema } from '../api/inputs.js';
import { TERMINAL_PROTOCOL, type TerminalNotice } from '../api/operations/wire.js';
import type { Exchange } from './exchange.js';
import type { Gate } from './gate.js';
import { wireError } from './replies.js';

const MAX_UNWRITTEN_BYTES = 1024 * 1024;
const HEARTBEAT_MS = 15_000;

const controlSchema = z.union([
  terminalSizeSchema.extend({ type: z.literal('resize') }),
  z.object({ type: z.literal('close') }),
]);

const upgrader = new WebSocketServer({
  noServer: true,
  clientTracking: false,
  maxPayload: MAX_UNWRITTEN_BYTES,
  handleProtocols: (offered) => offered.has(TERMINAL_PROTOCOL) && TERMINAL_PROTOCOL,
});

export function wantsWebSocket({ method, headers }: IncomingMessage): boolean {
  return method === 'GET' && headers.upgrade?.toLowerCase() === 'websocket';
}

/** Binary messages are the terminal's bytes; text messages are JSON. */
export function serveTerminal(exchange: Exchange, gate: Gate, open: () => Promise<Terminal>): Promise<void> {
  const { request, response } = exchange;
  if (!wantsWebSocket(request)) {
    throw new WarmboxError('INVALID_INPUT', 'A terminal needs a WebSocket. Open one, and let any proxy pass it on.');
  }
  exchange.isEndless = true;
  return new Promise((resolve, reject) => {
    if (request.socket.destroyed) return resolve();
    // A bad handshake is answered and closed by the library.
    request.socket.on('close', () => resolve());
    upgrader.handleUpgrade(request, request.socket, Buffer.alloc(0), (socket) => {
      response.statusCode = 101;
      const heartbeat = setInterval(async () => {
        socket.ping();
        const isRevoked = await gate.identify(exchange).then(
          (caller) => !caller,
          () => false,
        );
        if (isRevoked) socket.terminate();
      }, HEARTBEAT_MS);
      // Every error is followed by 'close'.
      socket.on('error', () => {}).on('close', () => clearInterval(heartbeat));
      relay(socket, open())
        .catch((error) => {
          notify(socket, { type: 'error', error: wireError(toWarmboxError(error)) });
          reject(error);
        })
        .finally(() => socket.close());
    });
  });
}

function notify(socket: WebSocket, notice: TerminalNotice): void {
  socket.send(JSON.stringify(notice));
}

async function relay(socket: WebSocket, opening: Promise<Terminal>): Promise<void> {
  // In order, and also for what is typed before the terminal is there. A failure shows as the end of the output.
  const withTerminal = (act: (terminal: Terminal) => unknown): Promise<unknown> => opening.then(act).catch(() => {});
  let unwritten = 0;
  let writes: Promise<unknown> = Promise.resolve();

  socket.on('close', () => withTerminal((terminal) => terminal.close()));
  socket.on('message', (data: Buffer, isBinary) => {
    if (isBinary) {
      unwritten += data.length;
      if (unwritten > MAX_UNWRITTEN_BYTES) socket.pause();
      writes = writes.then(async () => {
        await withTerminal((terminal) => terminal.write(data));
        unwritten -= data.length;
        if (unwritten <= MAX_UNWRITTEN_BYTES) socket.resume();
      });
      return;
    }
    const control = controlOf(data);
    if (!control) socket.close(1003, 'Send keys as binary messages. Text messages are JSON, of type resize or close.');
    else if (control.type === 'close') withTerminal((terminal) => terminal.close());
    else if (control.type === 'resize') withTerminal((terminal) => terminal.resize(control.cols, control.rows));
  });

  const terminal = await opening;
  notify(socket, { type: 'ready' });
  for await (const chunk of terminal.output) await new Promise((sent) => socket.send(chunk, sent));
  notify(socket, { type: 'exit', exitCode: await terminal.exited });
}

function controlOf(data: Buffer): z.infer<typeof controlSchema> | { type: 'ignored' } | undefined {
  try {
    const message = JSON.parse(data.toString());
    // A hidden window measures zero columns, which is no reason to end its shell.
    return controlSchema.safeParse(message).data ?? (message.type === 'resize' ? { type: 'ignored' } : undefined);
  } catch {
    return undefined;
  }
}
