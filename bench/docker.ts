import type { Report } from './measure.js';
import { underEngine } from './under-engine.js';

export function run(report: Report): Promise<void> {
  return underEngine(['scripts/engines/with-docker.sh'], 'docker-engine', report);
}
