import type { DriverModule } from '../sandbox/driver.js';
import type { Settings } from './settings.js';

export const drivers: Record<Settings['driver'], () => Promise<DriverModule>> = {
  local: () => import('../sandbox/drivers/local/index.js'),
  docker: () => import('../sandbox/drivers/docker/index.js'),
  kubernetes: () => import('../sandbox/drivers/kubernetes/index.js'),
};
