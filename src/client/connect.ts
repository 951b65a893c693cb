import type { ConnectOptions, Warmbox } from '../api/warmbox.js';
import { checkOptions } from './check-options.js';
import { nodeTransport } from './node-transport.js';
import { remoteWarmbox } from './remote-warmbox.js';

/** The warmbox behind a server. Nothing is sent until the first call. */
export async function connect(options: ConnectOptions): Promise<Warmbox> {
  return remoteWarmbox(await nodeTransport(checkOptions(options)));
}
