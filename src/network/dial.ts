import { once } from 'node:events';
import { connect, type Socket } from 'node:net';
import { networkInterfaces } from 'node:os';
import { canonicalHost, ipFamily } from './addresses.js';
import { isLocalhost } from './policy.js';

/** The canonical addresses of a canonical host, IPv4 first. None if it does not resolve. */
export async function resolveHost(host: string): Promise<string[]> {
  if (ipFamily(host)) return [host];
  if (isLocalhost(host)) return ['127.0.0.1', '::1'];
  const { lookup } = process.getBuiltinModule('node:dns/promises');
  const answers = await lookup(host, { all: true, order: 'ipv4first' }).catch(() => []);
  return answers.flatMap(({ address }) => canonicalHost(address) ?? []);
}

export function ownAddresses(): string[] {
  return Object.values(networkInterfaces()).flatMap((each = []) =>
    each.flatMap((it) => canonicalHost(it.address) ?? []),
  );
}

/** Connects to the first of these very addresses that answers. No name is looked up a second time. */
export async function dial(addresses: string[], port: number, signal: AbortSignal): Promise<Socket> {
  const answers = addresses.map((address) => ({ address, family: ipFamily(address) }));
  const socket = connect({
    host: 'judged.invalid',
    port,
    lookup: (_name, _options, done) => process.nextTick(done, null, answers),
    autoSelectFamily: true,
    // Node's default gives up on each address sooner than a distant server can answer.
    autoSelectFamilyAttemptTimeout: 2500,
    allowHalfOpen: true,
    noDelay: true,
    keepAlive: true,
    keepAliveInitialDelay: 60_000,
  });
  try {
    await once(socket, 'connect', { signal });
    return socket;
  } catch (error) {
    socket.destroy();
    throw error;
  }
}
