import { once } from 'node:events';
import { connect, type Server, type Socket } from 'node:net';
import type { Duplex } from 'node:stream';
import type { EgressRoutes } from '../../wire/protocol.js';
import { serveDns } from './dns.js';
import { listen } from './listener.js';
import { createNames } from './names.js';
import { PROXY_PORT, WEB_PORTS } from './ports.js';
import { createProxy } from './proxy.js';
import { splice } from './splice.js';

export type EgressHost = {
  connect(host: string, port: number): Promise<Duplex>;
  lookup(host: string): Promise<boolean>;
};

const OWN_LOOPBACK = /^(?:localhost|0\.0\.0\.0|127\.\d+\.\d+\.\d+|\[::1\])$/i;

/**
 * The sandbox's end of the way out: a proxy, and DNS with listeners for programs that ignore proxy variables.
 * Nothing here enforces anything. It opens at the first `setRoutes`.
 */
export function startEgress(host: EgressHost): { setRoutes(routes: EgressRoutes): void } {
  let routes: EgressRoutes | undefined;
  let serveProxy: ((socket: Socket) => void) | undefined;
  const addressListeners = new Map<string, Server>();
  const names = createNames(passOut);

  function passOut(socket: Socket, name: string, port: number): void {
    host.connect(name, port).then(
      (outer) => splice(socket, outer),
      () => socket.destroyed || socket.resetAndDestroy(),
    );
  }

  async function addressOf(name: string): Promise<string | undefined> {
    if (name === 'localhost') return '127.0.0.1';
    if (!(await host.lookup(name).catch(() => false))) return undefined;
    const address = names.open(name, [...WEB_PORTS, ...(routes?.ports ?? [])]);
    // The answer must not overtake the listeners.
    await new Promise((resolve) => process.nextTick(resolve));
    return address;
  }

  async function connectForProxy(target: string, port: number): Promise<Duplex> {
    const name = names.nameAt(target);
    if (name !== undefined || !OWN_LOOPBACK.test(target)) return host.connect(name ?? target, port);
    // Loopback means the sandbox's own, also to a program that ignores NO_PROXY.
    const socket = connect({ host: target.replace(/^\[|\]$/g, ''), port, allowHalfOpen: true });
    await once(socket, 'connect');
    return socket;
  }

  function open(): void {
    serveDns(addressOf);
    listen('127.0.0.1', PROXY_PORT, (socket) => {
      serveProxy ??= createProxy({ connect: connectForProxy, aptMirror: () => routes?.aptMirror });
      serveProxy(socket);
    });
  }

  function listenOnAddresses(addresses: EgressRoutes['addresses']): void {
    const unwanted = new Set(addressListeners.keys());
    for (const { address, port: only } of addresses) {
      for (const port of only === undefined ? WEB_PORTS : [only]) {
        const key = `${address} ${port}`;
        unwanted.delete(key);
        if (addressListeners.has(key)) continue;
        const local = address.endsWith('localhost') ? '127.0.0.1' : address;
        const server = listen(local, port, (socket) => passOut(socket, address, port));
        addressListeners.set(
          key,
          server.once('error', () => addressListeners.delete(key)),
        );
      }
    }
    for (const key of unwanted) {
      addressListeners.get(key)?.close();
      addressListeners.delete(key);
    }
  }

  return {
    setRoutes(next) {
      if (routes === undefined) open();
      routes = next;
      listenOnAddresses(next.addresses);
    },
  };
}
