import { once } from 'node:events';
import type { ClientRequest, IncomingMessage } from 'node:http';
import { urlToHttpOptions } from 'node:url';
import { chunksOf } from '../api/content.js';
import { codeOf } from '../api/errors.js';
import { TERMINAL_PROTOCOL } from '../api/operations/wire.js';
import type { ConnectOptions } from '../api/warmbox.js';
import type { Body, HttpReply, HttpRequest, Transport } from './transport.js';

// Below the server's keep-alive time, so that no request goes out on a connection that is being closed.
const IDLE_MS = 30_000;
const MAX_HEADER_BYTES = 128 * 1024;

/** Node's own HTTP client: it is several times quicker than `fetch`, and sends and receives at once. */
export async function nodeTransport({ url, apiKey }: ConnectOptions): Promise<Transport> {
  const base = new URL(url);
  const http = base.protocol === 'https:' ? await import('node:https') : await import('node:http');
  const agent = new http.Agent({ keepAlive: true, timeout: IDLE_MS });
  const { hostname, port } = urlToHttpOptions(base);
  const prefix = base.pathname.replace(/\/$/, '');
  const authorization = apiKey ? `Bearer ${apiKey}` : undefined;
  let isClosed = false;
  const sockets = new Set<{ terminate(): void }>();

  function send(wanted: HttpRequest): Promise<HttpReply> {
    const { method, path, headers, body, signal, repeatable } = wanted;
    return new Promise((resolve, reject) => {
      if (authorization) headers.authorization = authorization;
      const options = { agent, hostname, port, method, path: prefix + path, headers, signal };
      const request = http.request({ ...options, maxHeaderSize: MAX_HEADER_BYTES });
      let received: IncomingMessage | undefined;
      request.on('error', (error) => {
        // A server that stops or has been idle may close a connection just as it is used again.
        const wasStale = request.reusedSocket && !received && codeOf(error) === 'ECONNRESET';
        if (wasStale && repeatable && !isClosed) resolve(send(wanted));
        else reject(error);
      });
      request.on('response', (response) => {
        received = response;
        // The server may answer before it has read everything: a refusal, or a command that ignores its stdin.
        if (!request.writableEnded) response.on('end', () => request.writableEnded || request.destroy());
        resolve(replyOf(response));
      });
      if (body === undefined || typeof body === 'string' || body instanceof Uint8Array) request.end(body);
      else upload(request, body).catch((error) => (received ?? request).destroy(error));
    });
  }

  return {
    url,
    request: send,

    async openSocket(path, listener) {
      const { WebSocket } = await import('ws');
      const socket = new WebSocket(url + path, TERMINAL_PROTOCOL, { headers: authorization ? { authorization } : {} });
      sockets.add(socket);
      socket.on('message', (data: Buffer, isBinary) => listener.message(isBinary ? data : data.toString()));
      // Every error is followed by 'close'.
      socket.on('error', () => {});
      socket.on('close', () => {
        sockets.delete(socket);
        listener.close();
      });
      return {
        send: (data) => new Promise((resolve) => socket.send(data, () => resolve())),
        setPaused: (paused) => (paused ? socket.pause() : socket.resume()),
        close: () => socket.terminate(),
      };
    },

    async readSource(source, options) {
      const { toUpload } = await import('../skills/upload.js');
      return toUpload(source, options);
    },

    close() {
      isClosed = true;
      agent.destroy();
      for (const socket of sockets) socket.terminate();
    },
  };
}

async function upload(request: ClientRequest, body: Body): Promise<void> {
  const closed = new AbortController();
  request.on('close', () => closed.abort());
  request.flushHeaders();
  // A refused connection must leave the caller's stream unread, so that the call can be made again.
  const [socket] = await once(request, 'socket', { signal: closed.signal });
  if (socket.connecting) await once(socket, 'connect', { signal: closed.signal });
  for await (const chunk of chunksOf(body)) {
    if (request.destroyed) return;
    if (!request.write(chunk)) await once(request, 'drain', { signal: closed.signal }).catch(() => {});
  }
  request.end();
}

function replyOf(response: IncomingMessage): HttpReply {
  let chunks: AsyncIterator<Buffer> | undefined;
  return {
    status: response.statusCode ?? 0,
    header: (name) => response.headers[name]?.toString(),
    text: () =>
      new Promise((resolve, reject) => {
        const pieces: Buffer[] = [];
        response.on('data', (piece) => pieces.push(piece));
        response.on('error', reject).on('end', () => resolve(Buffer.concat(pieces).toString()));
      }),
    async read() {
      chunks ??= response[Symbol.asyncIterator]();
      return (await chunks.next()).value;
    },
    cancel: () => response.destroy(),
  };
}
