import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { Report } from './measure.js';

/** The cluster is reachable only on a network of its own, so the measuring is done by a process in there. */
export async function run(report: Report): Promise<void> {
  const measure = [process.execPath, fileURLToPath(new URL('kubernetes-replica.js', import.meta.url))];
  const withPostgres = ['pg_virtualenv', '-t', '-o', 'fsync=on'];
  const child = spawn('scripts/engines/with-kubernetes.sh', [...withPostgres, ...measure], {
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  createInterface(child.stdout).on('line', (line) => line.startsWith('{') && report(JSON.parse(line)));
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`The Kubernetes benchmark exited with ${code}.`);
}
