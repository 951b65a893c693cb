import { once } from 'node:events';
import { createServer } from 'node:http';
import { connect } from 'node:net';
import { afterAll } from 'vitest';

const cleanups = [];
afterAll(() => {
  for (const cleanup of cleanups) cleanup();
});

/** Starts a server on loopback, closed after the test file, and gives its port. */
export async function listening(server) {
  server.on('connection', (socket) => {
    socket.on('error', () => {});
    cleanups.push(() => socket.destroy());
  });
  cleanups.push(() => server.close());
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return server.address().port;
}

/** A company's proxy: it wants a password, answers plain requests itself, and tunnels only to 443, which is `tunnelPort`. */
export async function companyProxy(tunnelPort) {
  const seen = [];
  const knows = (request) => request.headers['proxy-authorization'] === `Basic ${btoa('me:p@ss')}`;
  const server = createServer((request, response) => {
    seen.push(`${request.method} ${request.url} ${request.headers.host}`);
    response.writeHead(knows(request) ? 200 : 407).end(`proxied ${request.url}`);
  }).on('connect', (request, socket) => {
    seen.push(`CONNECT ${request.url}`);
    if (!knows(request) || !request.url.endsWith(':443')) return socket.end('HTTP/1.1 403 Forbidden\r\n\r\n');
    socket.write('HTTP/1.1 200 OK\r\n\r\n');
    socket.pipe(connect(tunnelPort, '127.0.0.1').on('error', () => {})).pipe(socket);
  });
  return { seen, url: `http://me:p%40ss@127.0.0.1:${await listening(server)}` };
}
