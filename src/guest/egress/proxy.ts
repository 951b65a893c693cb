import type { IncomingMessage, ServerResponse } from 'node:http';
import { Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import { aptMirrorUrl } from './apt-mirror.js';
import { endToEndHeaders, failureOf, relay } from './relay.js';
import { splice } from './splice.js';

export type ProxyContext = {
  connect(host: string, port: number): Promise<Duplex>;
  aptMirror(): string | undefined;
};

/** An HTTP proxy. Returns the function that serves one of its connections. */
export function createProxy({ connect, aptMirror }: ProxyContext): (socket: Socket) => void {
  // Loaded at the first connection: most sandboxes never make one, and all of them wait for the guest's start.
  const http = process.getBuiltinModule('node:http');

  function forward(request: IncomingMessage, response: ServerResponse): void {
    const { url: target = '', method } = request;
    if (!/^http:\/\//i.test(target) || !URL.canParse(target)) {
      return void response.writeHead(400).end('This is a proxy. Ask it for a whole http:// URL, or use CONNECT.\n');
    }
    const url = new URL(target);
    const mirror = aptMirror();
    const location = mirror && aptMirrorUrl(url, mirror);
    if (location) return void response.writeHead(302, { location, 'content-length': 0 }).end();
    // Cut from the text, since URL would normalise the path.
    const path = target.replace(/^http:\/\/[^/?]*\/?/i, '/');
    const headers = { host: url.host, ...endToEndHeaders(request) };
    void relay(request, response, async () => {
      const connection = await connect(url.hostname, Number(url.port) || 80);
      return http.request({ method, path, headers, createConnection: () => connection });
    });
  }

  async function tunnel(request: IncomingMessage, socket: Duplex, head: Buffer): Promise<void> {
    const [, host, port] = /^(.+):(\d{1,5})$/.exec(request.url ?? '') ?? [];
    if (host === undefined || !(socket instanceof Socket)) return void socket.end('HTTP/1.1 400 Bad Request\r\n\r\n');
    try {
      const outer = await connect(host, Number(port));
      socket.write('HTTP/1.1 200 Connection established\r\n\r\n');
      if (head.length > 0) outer.write(head);
      splice(socket, outer);
    } catch (error) {
      const { status, reason, body } = failureOf(error);
      socket.resume().end(`HTTP/1.1 ${status} ${reason}\r\nContent-Length: ${Buffer.byteLength(body)}\r\n\r\n${body}`);
    }
  }

  const server = http.createServer({ requestTimeout: 0, keepAliveTimeout: 0 }, forward).on('connect', tunnel);
  return (socket) => void server.emit('connection', socket);
}
