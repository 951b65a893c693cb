import { createServer, type Server, type Socket } from 'node:net';

/** Listens from the next tick on. If a workload has the port, it keeps it, and the server is not `listening`. */
export function listen(host: string, port: number, accept: (socket: Socket) => void): Server {
  const options = { allowHalfOpen: true, noDelay: true, highWaterMark: 256 * 1024 };
  return createServer(options, (socket) => accept(socket.on('error', () => {})))
    .on('error', () => {})
    .listen({ host, port, exclusive: true })
    .unref();
}
