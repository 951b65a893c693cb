import { once } from 'node:events';
import { createServer, IncomingMessage, ServerResponse } from 'node:http';
import { Server as TcpServer } from 'node:net';
import { codeOf, messageOf, SHUTTING_DOWN, WarmboxError } from '../api/errors.js';
import { Exchange } from './exchange.js';
import type { ServerSettings } from './options.js';
import { sendError } from './replies.js';
import { discardRest } from './request-body.js';
import { wantsWebSocket } from './terminals.js';

// Longer than load balancers keep an idle connection, or they would send requests on closed ones.
const KEEP_ALIVE_MS = 75_000;
const HEADERS_MS = 30_000;

// Node takes any Upgrade header for an upgrade and stops reading the body, and some clients offer h2c on every POST.
class ServerRequest extends IncomingMessage {
  get upgrade(): boolean {
    return wantsWebSocket(this);
  }
  set upgrade(_: boolean) {}
}

export type Listener = {
  port: number;
  /** Stops taking requests, and lets those in flight finish for up to `drainSeconds`. */
  drain(): Promise<void>;
};

export async function listen(
  { host, port, drainSeconds }: ServerSettings,
  handle: (exchange: Exchange) => Promise<void>,
): Promise<Listener> {
  const open = new Set<Exchange>();
  let onIdle: (() => void) | undefined;
  const checkIdle = (): void => {
    if (onIdle && [...open].every((exchange) => exchange.isEndless)) onIdle();
  };

  function accept(request: IncomingMessage, response: ServerResponse): void {
    if (onIdle) {
      response.setHeader('connection', 'close');
      sendError(response, new WarmboxError('SERVER_UNAVAILABLE', SHUTTING_DOWN));
      return;
    }
    const exchange = new Exchange(request, response);
    open.add(exchange);
    response.on('close', () => {
      open.delete(exchange);
      discardRest(request);
      checkIdle();
    });
    // Node never closes a pipelined reply whose turn does not come.
    if (!response.socket) {
      const abandon = (): boolean => response.emit('close');
      request.socket.setMaxListeners(0).once('close', abandon);
      response.once('socket', () => request.socket.off('close', abandon));
    }
    void handle(exchange);
  }

  const server = createServer(
    {
      IncomingMessage: ServerRequest,
      keepAliveTimeout: KEEP_ALIVE_MS,
      headersTimeout: HEADERS_MS,
      // A command's stdin may stay open as long as it runs.
      requestTimeout: 0,
      // TCP probes find callers that vanished.
      keepAlive: true,
      keepAliveInitialDelay: 60_000,
      maxHeaderSize: 64 * 1024,
    },
    accept,
  );
  // An upgrade passes the same checks as any request, and is refused in plain HTTP.
  server.on('upgrade', (request: IncomingMessage, _socket, head: Buffer) => {
    const { socket } = request;
    socket.on('error', () => socket.destroy()).unshift(head);
    const response = new ServerResponse(request);
    response.shouldKeepAlive = false;
    response.on('finish', () => socket.destroySoon());
    try {
      response.assignSocket(socket);
    } catch {
      // It was pipelined behind a reply that is still being sent.
      return void socket.destroy();
    }
    accept(request, response);
  });

  await once(server.listen({ host, port, backlog: 4096 }), 'listening').catch((error) => {
    throw codeOf(error) === 'EADDRINUSE'
      ? new WarmboxError(
          'IN_USE',
          `Port ${port} of ${host} is in use. Stop what listens there, or choose another port.`,
        )
      : new WarmboxError('INVALID_INPUT', `Cannot listen on ${host}:${port} (${messageOf(error)}). Choose another.`);
  });
  const address = server.address();

  return {
    port: typeof address === 'object' && address ? address.port : port,
    async drain() {
      // The HTTP server's own close() also cuts off replies that are complete but not yet sent.
      TcpServer.prototype.close.call(server);
      let timer: NodeJS.Timeout | undefined;
      await new Promise<void>((resolve) => {
        onIdle = resolve;
        timer = setTimeout(resolve, drainSeconds * 1000);
        checkIdle();
      });
      clearTimeout(timer);
      for (const { request } of open) request.socket.destroy();
      server.close().closeAllConnections();
    },
  };
}
