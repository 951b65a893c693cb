import type { Driver, DriverOptions } from '../../driver.js';
import { createDriver } from './driver.js';

export { diagnose } from './diagnose.js';

export async function openDriver(options: DriverOptions): Promise<Driver> {
  // No call can report a wait that is still going on, and minutes of silence look like a hang.
  return createDriver(options, (line) => void process.stderr.write(`warmbox: ${line}\n`));
}
