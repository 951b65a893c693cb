import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { fileURLToPath } from 'node:url';
import type { Report } from './measure.js';

/** Runs the measuring `program` under `wrapper`, which starts an engine for it. It prints each row as a line of JSON. */
export async function underEngine(
  [wrapper, ...args]: [string, ...string[]],
  program: string,
  report: Report,
): Promise<void> {
  const measure = [process.execPath, fileURLToPath(new URL(`${program}.js`, import.meta.url))];
  const child = spawn(wrapper, [...args, ...measure], { stdio: ['ignore', 'pipe', 'inherit'] });
  createInterface(child.stdout).on('line', (line) => line.startsWith('{') && report(JSON.parse(line)));
  const [code] = await once(child, 'close');
  if (code !== 0) throw new Error(`${program} exited with ${code}.`);
}
