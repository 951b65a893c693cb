import { writeFileSync, writeSync } from 'node:fs';
import { attempt } from './failures.js';

/** Keeps the guest up through stray signals, and through errors that belong to no call. */
export function surviveWorkloads(): void {
  // Newer versions of Node call themselves "node-MainThread" whatever their file's name, which `pkill node` matches.
  attempt(() => writeFileSync('/proc/self/comm', 'guest'));
  // Left alone, SIGUSR1 would open Node's debugger.
  for (const signal of ['SIGUSR1', 'SIGUSR2', 'SIGHUP', 'SIGINT', 'SIGQUIT']) process.on(signal, () => {});
  process.on('uncaughtException', (error) => {
    try {
      writeSync(2, `${error.stack}\n`);
    } catch {
      // Nobody reads the guest's stderr any more.
    }
  });
}
