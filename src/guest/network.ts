import { once } from 'node:events';
import { connect as dial, type Socket } from 'node:net';
import { WarmboxError } from '../api/errors.js';
import type { Channel } from '../wire/channel.js';
import type { Call, Connection } from '../wire/connection.js';
import type { EgressRoutes, HostCalls } from '../wire/protocol.js';
import { openTunnel, serveTunnel } from '../wire/tunnel.js';
import { startEgress } from './egress/index.js';

let host: Connection | undefined;
let egress: ReturnType<typeof startEgress> | undefined;
let routes: EgressRoutes | undefined;

export function setHost(connection: Connection): void {
  host = connection;
}

function callHost<M extends keyof HostCalls>(method: M, params: HostCalls[M]['params']): Call {
  if (!host) throw new WarmboxError('SANDBOX_UNAVAILABLE', 'The sandbox has no owner.');
  return host.call(method, params);
}

export function setRoutes(next: EgressRoutes): void {
  routes = next;
  egress?.setRoutes(next);
}

/** Awaited before a workload that could use the network, so that neither boot nor an idle sandbox pays for it. */
export async function openEgress(): Promise<void> {
  if (!egress && routes) startWith(routes);
  // Listeners are bound in the next tick, those of routes that have just changed too.
  await new Promise((resolve) => process.nextTick(resolve));
}

function startWith(first: EgressRoutes): void {
  egress = startEgress({
    connect: async (name, port) => openTunnel(callHost('egress', { host: name, port })),
    async lookup(name) {
      const answer = await callHost('lookup', { host: name }).answer;
      return typeof answer === 'object' && answer !== null && 'found' in answer && answer.found === true;
    },
  });
  egress.setRoutes(first);
}

async function dialLoopback(address: string, port: number): Promise<Socket> {
  const socket = dial({ host: address, port, allowHalfOpen: true, noDelay: true });
  await once(socket, 'connect');
  return socket;
}

export async function connect({ port }: { port: number }, channel: Channel): Promise<null> {
  // A server that was told to listen on "localhost" may have chosen either address.
  const socket = await dialLoopback('127.0.0.1', port)
    .catch(() => dialLoopback('::1', port))
    .catch(() => {
      throw new WarmboxError('NOT_FOUND', `Nothing listens on port ${port} in the sandbox. Start the server first.`);
    });
  return serveTunnel(channel, socket);
}
