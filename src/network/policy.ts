import type { NetworkPolicy } from '../api/inputs.js';
import type { Mirrors } from '../api/options.js';
import { type AddressKind, canonicalHost, hostAndPort, ipFamily, kindOfAddress, portOfUrl } from './addresses.js';

export type Rule = {
  /** A canonical host, `*.suffix`, or `*`. */
  host: string;
  port?: number;
  /** The kinds of address that a matching name may lead to. */
  reaches: readonly AddressKind[];
};

/** `host` is canonical. With no port, the question is whether any port is allowed. */
export type Destination = { host: string; port?: number };

const INTERNAL_NAME = /^[^.]+$|\.(?:internal|local|lan|svc|home\.arpa)$/;

export function isLocalhost(host: string): boolean {
  return host === 'localhost' || host.endsWith('.localhost');
}

/** Whether nobody could take this name for one on the internet. */
export function isInternalName(host: string): boolean {
  return !ipFamily(host) && (INTERNAL_NAME.test(host) || isLocalhost(host));
}

function allowRule(entry: string): Rule[] {
  const [, wildcard, written = '', digits] = /^(\*\.)?(.*?)(?::(\d+))?$/.exec(entry) ?? [];
  const host = canonicalHost(written);
  const port = digits === undefined ? undefined : Number(digits);
  if (host === undefined) return [];
  if (wildcard) return ipFamily(host) ? [] : [{ host: `*.${host}`, port, reaches: ['public'] }];
  if (isLocalhost(host)) return [{ host, port, reaches: ['loopback'] }];
  return [{ host, port, reaches: isInternalName(host) ? ['public', 'private'] : ['public'] }];
}

function mirrorRule(mirror: string | undefined): Rule[] {
  if (mirror === undefined) return [];
  const url = new URL(mirror);
  const host = canonicalHost(url.hostname);
  return host ? [{ host, port: portOfUrl(url), reaches: ['public', 'private', 'loopback', 'own'] }] : [];
}

export function rulesOf(policy: NetworkPolicy, mirrors: Mirrors): Rule[] {
  if (policy === 'none') return [];
  const asked: Rule[] = policy === 'public' ? [{ host: '*', reaches: ['public'] }] : policy.allow.flatMap(allowRule);
  return [...asked, ...Object.values(mirrors).flatMap(mirrorRule)];
}

function matches(rule: Rule, { host, port }: Destination): boolean {
  if (rule.port !== undefined && port !== undefined && rule.port !== port) return false;
  return rule.host.startsWith('*') ? host.endsWith(rule.host.slice(1)) : rule.host === host;
}

function refusal({ host, port }: Destination, cause: string): string {
  return `The network policy refused ${hostAndPort(host, port)}: ${cause}`;
}

/** Why this destination may not even be looked up, since a lookup alone carries data out. Undefined if it may. */
export function refuseName(rules: readonly Rule[], destination: Destination): string | undefined {
  if (rules.some((rule) => matches(rule, destination))) return undefined;
  return rules.length === 0
    ? refusal(destination, "this app has no network. Set its network to 'public' or to an allow list.")
    : refusal(destination, "it is not on the allow list. Add it to the app's network.allow.");
}

const DESCRIPTIONS: Record<AddressKind, string> = {
  public: 'a public address',
  loopback: "on the host's loopback",
  private: 'a private address',
  'link-local': 'a link-local address',
  metadata: "a cloud's metadata service",
  reserved: 'a reserved address',
  own: "one of the host's own addresses",
};

/** Why the destination may not be reached at this address, which it resolved to. Undefined if it may. */
export function refuseAddress(
  rules: readonly Rule[],
  destination: Destination,
  address: string,
  own: readonly string[],
): string | undefined {
  const unlisted = refuseName(rules, destination);
  if (unlisted) return unlisted;
  const kind = kindOfAddress(address, own);
  const { port } = destination;
  const isWritten = (rule: Rule): boolean => rule.host === address && matches(rule, { host: address, port });
  const isReached = (rule: Rule): boolean => rule.reaches.includes(kind) && matches(rule, destination);
  if (rules.some((rule) => isWritten(rule) || isReached(rule))) return undefined;
  // The sandbox reads this sentence too, so it does not say what an internal name resolves to.
  const verb = destination.host === address ? 'is' : 'resolves to what is';
  const cure = "If that is intended, list the address and port in the app's network.allow.";
  return refusal(destination, `it ${verb} ${DESCRIPTIONS[kind]}. ${cure}`);
}
