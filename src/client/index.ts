import type { Warmbox as AnyWarmbox, ConnectOptions } from '../api/warmbox.js';
import { browserTransport } from './browser-transport.js';
import { checkOptions } from './check-options.js';
import { remoteWarmbox } from './remote-warmbox.js';

export { WarmboxError } from '../api/errors.js';
export type * from '../api/index.js';

export type Warmbox = AnyWarmbox;

export const Warmbox = {
  /** Nothing is sent until the first call. With no `apiKey`, calls use the console's cookie. */
  async connect(options: ConnectOptions): Promise<Warmbox> {
    return remoteWarmbox(browserTransport(checkOptions(options)));
  },
};
