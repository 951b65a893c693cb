import type { OpenOptions } from './api/options.js';
import type { ConnectOptions, Warmbox as WarmboxInterface } from './api/warmbox.js';
import type { EmbeddedWarmbox } from './warmbox/embedded.js';

export * from './api/index.js';

export type Warmbox = WarmboxInterface;

export const Warmbox = {
  /** Runs warmbox in this process. */
  async open(options?: OpenOptions): Promise<EmbeddedWarmbox> {
    return (await import('./warmbox/open.js')).openWarmbox(options);
  },
  /** Uses a running `warmbox serve`. */
  async connect(options: ConnectOptions): Promise<Warmbox> {
    return (await import('./client/connect.js')).connect(options);
  },
};
