import type { Report } from './measure.js';
import { underEngine } from './under-engine.js';

/** The cluster is reachable only on a network of its own, so the measuring is done by a process in there. */
export function run(report: Report): Promise<void> {
  const withPostgres = ['pg_virtualenv', '-t', '-o', 'fsync=on'];
  return underEngine(['scripts/engines/with-kubernetes.sh', ...withPostgres], 'kubernetes-replica', report);
}
