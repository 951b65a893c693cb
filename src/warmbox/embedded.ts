import type { Files } from '../api/chat.js';
import type { ApiKey } from '../api/results/system.js';
import type { TurnReport } from '../api/results/turn.js';
import type { ConnectOptions, Warmbox } from '../api/warmbox.js';

/** What a server needs from the warmbox in its own process, beyond the public interface. */
export interface Hosting {
  /** The live key that `key` is. Other processes on this store present one that counts as an admin's, with the id `peer`. */
  authenticate(key: string): Promise<ApiKey | undefined>;
  /** A MAC of `text` under the store's secret key, the same on every replica. */
  sign(purpose: string, text: string): string;
  /** The file that a link from `files.url` names: `/v1/links/<token>/<file name>`. Throws `FORBIDDEN` if it is forged or has expired. */
  openLink(token: string): Promise<{ files: Files; path: string }>;
  /** Tells other processes to forward this one's chats to `url`, and makes links begin with `publicUrl`. */
  advertise(addresses: { url: string; publicUrl: string }): Promise<void>;
  /** How to reach a server that is running on this store, on this machine. */
  findServer(): Promise<ConnectOptions | undefined>;
  /** Calls `listener` after each turn that this process runs. */
  onTurn(listener: (report: TurnReport) => void): void;
  /** The sandboxes that this process keeps running. */
  running(): { awake: number; spare: number };
  /** Rejects if the store cannot be reached. */
  checkHealth(): Promise<void>;
}

export interface EmbeddedWarmbox extends Warmbox {
  hosting: Hosting;
}
