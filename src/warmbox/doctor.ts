import type { OpenOptions } from '../api/options.js';
import type { DoctorOptions, Finding } from '../sandbox/driver.js';
import { drivers } from './drivers.js';
import { resolveSettings } from './settings.js';

/** Checks what the chosen driver needs and, with `fix`, installs what is missing. */
export async function doctor({
  fix,
  say,
  ...options
}: OpenOptions & Pick<DoctorOptions, 'fix' | 'say'>): Promise<Finding[]> {
  const settings = resolveSettings(options);
  return (await drivers[settings.driver]()).diagnose({ ...settings, fix, say });
}
