import { isIP, isIPv4 } from 'node:net';
import { domainToASCII } from 'node:url';
import ipaddr from 'ipaddr.js';

export type AddressKind = 'public' | 'loopback' | 'private' | 'link-local' | 'metadata' | 'reserved' | 'own';

// Named ranges rather than "all but unicast": some networks answer public names from the documentation or
// benchmarking ranges. The first match counts.
const RANGES: [AddressKind, string[]][] = [
  ['metadata', ['169.254.169.254/32', '100.100.100.200/32', '168.63.129.16/32', '192.0.0.192/32']],
  ['metadata', ['fd00:ec2::/32', 'fd20:ce::254/128']],
  ['loopback', ['127.0.0.0/8', '::1/128']],
  ['link-local', ['169.254.0.0/16', 'fe80::/10']],
  ['private', ['10.0.0.0/8', '172.16.0.0/12', '192.168.0.0/16', '100.64.0.0/10', 'fc00::/7', 'fec0::/10']],
  ['reserved', ['0.0.0.0/8', '192.0.0.0/24', '224.0.0.0/3', '::/96', '64:ff9b:1::/48', '2001::/32', 'ff00::/8']],
];

/** IPv6 ranges that lead to an IPv4 address (mapped, translated, NAT64, 6to4), and the byte at which it starts. */
const IPV4_CARRIERS: [string, number][] = [
  ['::ffff:0:0/96', 12],
  ['::ffff:0:0:0/96', 12],
  ['64:ff9b::/96', 12],
  ['2002::/16', 2],
];

type Address = ipaddr.IPv4 | ipaddr.IPv6;

const parsedRanges = new Map<string, [Address, number]>();

export function isInRange(address: Address, cidr: string): boolean {
  const range = parsedRanges.get(cidr) ?? ipaddr.parseCIDR(cidr);
  parsedRanges.set(cidr, range);
  return address.kind() === range[0].kind() && address.match(...range);
}

function carriedIpv4(address: Address): string | undefined {
  const start = IPV4_CARRIERS.find(([cidr]) => isInRange(address, cidr))?.[1];
  if (start === undefined) return undefined;
  const bytes = address.toByteArray();
  return bytes.slice(start, start + 4).join('.');
}

/** `address` and the host's `own` addresses are canonical. */
export function kindOfAddress(address: string, own: readonly string[]): AddressKind {
  const target = carriedIpv4(ipaddr.parse(address)) ?? address;
  const parsed = ipaddr.parse(target);
  const kind = RANGES.find(([, cidrs]) => cidrs.some((cidr) => isInRange(parsed, cidr)))?.[0] ?? 'public';
  const isOwn = own.includes(target) || own.includes(address);
  return isOwn && (kind === 'public' || kind === 'private') ? 'own' : kind;
}

/**
 * The one spelling of a host that is both judged and dialled: `0x7f.1` and `[::ffff:7f00:1]` are `127.0.0.1`.
 * Undefined for what is neither a name nor an address.
 */
export function canonicalHost(text: string): string | undefined {
  if (text.length > 300) return undefined;
  const bare = text.replace(/^\[(.*)\]$/, '$1');
  if (ipFamily(bare) === 6) return bare.includes('%') ? undefined : ipaddr.process(bare).toString();
  if (!/^[\p{L}\p{M}\p{N}._-]+$/u.test(text)) return undefined;
  const name = domainToASCII(text).replace(/\.$/, '');
  return name.length <= 253 && /^[a-z0-9_-]+(?:\.[a-z0-9_-]+)*$/.test(name) ? name : undefined;
}

export function hostAndPort(host: string, port?: number): string {
  const shown = host.includes(':') ? `[${host}]` : host;
  return port === undefined ? shown : `${shown}:${port}`;
}

export function portOfUrl(url: URL): number {
  return Number(url.port) || (url.protocol === 'https:' ? 443 : 80);
}

/** As `isIP`, which takes milliseconds to compile its IPv6 pattern the first time that it meets a name. */
export function ipFamily(host: string): number {
  if (host.includes(':')) return isIP(host);
  return isIPv4(host) ? 4 : 0;
}
