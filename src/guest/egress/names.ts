import type { Server, Socket } from 'node:net';
import { listen } from './listener.js';

// While a name's listeners are open, no workload can bind their ports on 0.0.0.0. This outlasts programs' DNS caches.
const IDLE_MS = 90_000;
const MAX_OPEN_NAMES = 128;
const MAX_NAMES = 250 * 256;

type Listeners = { servers: Map<number, Server>; timer: NodeJS.Timeout };

export type Names = {
  /** The name's own loopback address, with listeners on these ports. */
  open(name: string, ports: number[]): string;
  nameAt(address: string): string | undefined;
};

/** An address for each name, so that the address that a program dials tells where it wants to go. */
export function createNames(accept: (socket: Socket, name: string, port: number) => void): Names {
  const addresses = new Map<string, string>();
  const names = new Map<string, string>();
  const opened = new Map<string, Listeners>();
  let given = 0;

  function close(name: string): void {
    const listeners = opened.get(name);
    clearTimeout(listeners?.timer);
    for (const server of listeners?.servers.values() ?? []) server.close();
    opened.delete(name);
  }

  function assign(name: string): string {
    const index = given++ % MAX_NAMES;
    const address = `127.77.${Math.floor(index / 250)}.${(index % 250) + 1}`;
    addresses.delete(names.get(address) ?? '');
    addresses.set(name, address);
    names.set(address, name);
    return address;
  }

  function open(name: string, ports: number[]): string {
    const address = addresses.get(name) ?? assign(name);
    const listeners = opened.get(name) ?? { servers: new Map(), timer: setTimeout(close, IDLE_MS, name).unref() };
    listeners.timer.refresh();
    // The map's order is that of last use.
    opened.delete(name);
    opened.set(name, listeners);
    const [oldest = name] = opened.keys();
    if (opened.size > MAX_OPEN_NAMES) close(oldest);
    for (const port of ports) {
      if (listeners.servers.has(port)) continue;
      const server = listen(address, port, (socket) => {
        listeners.timer.refresh();
        accept(socket, name, port);
      });
      listeners.servers.set(
        port,
        server.once('error', () => listeners.servers.delete(port)),
      );
    }
    return address;
  }

  return { open, nameAt: (address) => names.get(address) };
}
