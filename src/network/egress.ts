import type { Duplex } from 'node:stream';
import type { Variables } from '../api/chat.js';
import { cancelled, codeOf, messageOf, WarmboxError } from '../api/errors.js';
import type { NetworkPolicy } from '../api/inputs.js';
import type { Mirrors } from '../api/options.js';
import type { EgressRoutes } from '../wire/protocol.js';
import { canonicalHost, hostAndPort, kindOfAddress } from './addresses.js';
import { dial, ownAddresses, resolveHost } from './dial.js';
import { type Destination, isInternalName, refuseAddress, refuseName, rulesOf } from './policy.js';
import { routesOf } from './routes.js';
import { upstreamProxy } from './upstream-proxy.js';
import { workloadEnv } from './workload-env.js';

export const MAX_CONNECTIONS = 256;
const CONNECT_TIMEOUT_MS = 30_000;
const KEPT_REFUSALS = 100;
const REPORTED_REFUSALS = 5;

/** One sandbox's only way out. */
export type Egress = {
  /** Fails with `NETWORK_REFUSED` if the policy refuses. `signal` covers the wait, not the connection's life. */
  connect(host: string, port: number, signal?: AbortSignal): Promise<Duplex>;
  lookup(host: string): Promise<boolean>;
  /** Closes the connections that the new policy refuses. */
  setPolicy(policy: NetworkPolicy): void;
  routes(): EgressRoutes;
  env(): Variables;
  readonly refusalCount: number;
  /** Sentences for a report, on what was refused since `refusalCount` was `count`. */
  refusalsSince(count: number): string[];
  close(): void;
};

/** What egress needs of the machine around it. */
export type Surroundings = {
  resolve?(host: string): Promise<string[]>;
  env?: NodeJS.ProcessEnv;
  /** Those of a machine whose interfaces this process cannot see, as from a container. */
  machineAddresses?(): Promise<string[]>;
};

/** With a proxy, `addresses` is empty if only the proxy can resolve the name. */
type Way = { destination: Destination; addresses: string[]; proxy?: URL };

export function createEgress(
  policy: NetworkPolicy,
  mirrors: Mirrors,
  { resolve = resolveHost, env = process.env, machineAddresses }: Surroundings = {},
): Egress {
  let rules = rulesOf(policy, mirrors);
  let refusalCount = 0;
  let waiting = 0;
  let closed = false;
  let machine: string[] = [];
  const refusals: string[] = [];
  const open = new Map<Duplex, Way>();

  function refuse(sentence: string): WarmboxError {
    refusalCount++;
    if (refusals.push(sentence) > KEPT_REFUSALS) refusals.shift();
    return new WarmboxError('NETWORK_REFUSED', sentence);
  }

  async function findWay(written: string, port?: number): Promise<Way> {
    const host = canonicalHost(written);
    if (host === undefined) throw refuse('The network policy refused a host that is neither a name nor an address.');
    const destination = { host, port };
    const unlisted = refuseName(rules, destination);
    if (unlisted) throw refuse(unlisted);
    const resolved = await resolve(host);
    // Its private ones stay private, which an allow list reaches by a name such as host.docker.internal.
    machine = ((await machineAddresses?.()) ?? [])
      .flatMap((address) => canonicalHost(address) ?? [])
      .filter((address) => kindOfAddress(address, []) === 'public');
    const own = [...ownAddresses(), ...machine];
    const objections = resolved.map((address) => refuseAddress(rules, destination, address, own));
    const addresses = resolved.filter((_, index) => objections[index] === undefined);
    if (addresses.length === 0 && objections[0]) throw refuse(objections[0]);
    const isOutside =
      resolved.length > 0 ? resolved.every((each) => kindOfAddress(each, own) === 'public') : !isInternalName(host);
    const proxy = isOutside ? upstreamProxy(env, host, port ?? 443) : undefined;
    if (addresses.length === 0 && !proxy) throw new WarmboxError('NOT_FOUND', `The name ${host} does not resolve.`);
    return { destination, addresses, proxy };
  }

  function objectionTo({ destination, addresses }: Way): string | undefined {
    const own = [...ownAddresses(), ...machine];
    const objections = addresses.map((address) => refuseAddress(rules, destination, address, own));
    return refuseName(rules, destination) ?? objections.find(Boolean);
  }

  async function follow(way: Way, port: number, signal?: AbortSignal): Promise<[Duplex, Way]> {
    const { host } = way.destination;
    const limit = new AbortController();
    const stop = (): void => limit.abort();
    const timer = setTimeout(stop, CONNECT_TIMEOUT_MS);
    signal?.addEventListener('abort', stop);
    try {
      signal?.throwIfAborted();
      if (way.proxy) {
        const { dialThroughProxy } = await import('./dial-proxy.js');
        return [await dialThroughProxy(way.proxy, host, port, limit.signal), way];
      }
      const socket = await dial(way.addresses, port, limit.signal);
      const reached = canonicalHost(socket.remoteAddress ?? '');
      return [socket, { ...way, addresses: way.addresses.filter((address) => address === reached) }];
    } catch (error) {
      if (signal?.aborted) throw cancelled();
      const cause = limit.signal.aborted ? 'it did not answer in time' : (codeOf(error) ?? messageOf(error));
      throw new WarmboxError('SERVER_UNAVAILABLE', `Could not connect to ${hostAndPort(host, port)}: ${cause}.`);
    } finally {
      clearTimeout(timer);
      signal?.removeEventListener('abort', stop);
    }
  }

  /** The guest is not trusted to be modest with the host's sockets and resolver. */
  async function counted<T>(work: () => Promise<T>): Promise<T> {
    if (waiting + open.size >= MAX_CONNECTIONS) {
      throw refuse(`The network policy refused more than ${MAX_CONNECTIONS} connections at once. Close some first.`);
    }
    waiting++;
    try {
      return await work();
    } finally {
      waiting--;
    }
  }

  async function connect(host: string, port: number, signal?: AbortSignal): Promise<Duplex> {
    const judgedBy = rules;
    const [socket, way] = await follow(await findWay(host, port), port, signal);
    const objection = rules === judgedBy ? undefined : objectionTo(way);
    if (objection || closed) {
      socket.destroy();
      throw objection ? refuse(objection) : cancelled();
    }
    open.set(socket, way);
    // An error reaches the caller's own listener; this one covers the moment before it has any.
    return socket.on('error', () => {}).once('close', () => open.delete(socket));
  }

  return {
    connect: (host, port, signal) => counted(() => connect(host, port, signal)),
    lookup: (host) => counted(() => findWay(host)).then(Boolean, () => false),
    setPolicy(next) {
      rules = rulesOf(next, mirrors);
      for (const [socket, way] of open) {
        const objection = objectionTo(way);
        if (objection) socket.destroy(refuse(objection));
      }
    },
    routes: () => ({ ...routesOf(rules), aptMirror: mirrors.apt }),
    env: () => workloadEnv(mirrors),
    get refusalCount() {
      return refusalCount;
    },
    refusalsSince(count) {
      if (count >= refusalCount) return [];
      const sentences = [...new Set(refusals.slice(count - refusalCount))];
      const more = sentences.splice(REPORTED_REFUSALS);
      return more.length > 0 ? [...sentences, 'The network policy refused other hosts too.'] : sentences;
    },
    close() {
      closed = true;
      for (const socket of open.keys()) socket.destroy();
    },
  };
}
