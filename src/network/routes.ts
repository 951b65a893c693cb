import type { EgressRoutes } from '../wire/protocol.js';
import { ipFamily } from './addresses.js';
import { isLocalhost, type Rule } from './policy.js';

// A port that the guest listens on cannot be bound on 0.0.0.0 by a workload, so the ports of development servers
// (3000, 8000, 8080...) are not here: ssh, mail, MySQL, PostgreSQL, Redis over TLS, git and MongoDB are.
const SERVICE_PORTS = [22, 465, 587, 993, 3306, 5432, 6380, 9418, 27017];

/** Where the guest must listen for programs that ignore proxy variables. It grants nothing: the host still decides. */
export function routesOf(rules: readonly Rule[]): EgressRoutes {
  const ports = new Set<number>();
  const addresses: EgressRoutes['addresses'] = [];
  for (const { host, port } of rules) {
    if (ipFamily(host) || (isLocalhost(host) && !host.startsWith('*'))) addresses.push({ address: host, port });
    if (ipFamily(host) || host === 'localhost') continue;
    for (const each of port === undefined ? SERVICE_PORTS : [port]) ports.add(each);
  }
  return { ports: [...ports], addresses };
}
