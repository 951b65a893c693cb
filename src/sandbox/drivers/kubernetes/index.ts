import type { Driver, DriverOptions } from '../../driver.js';
import { createDriver } from './driver.js';

export { diagnose } from './diagnose.js';

export async function openDriver(options: DriverOptions): Promise<Driver> {
  return createDriver(options);
}
