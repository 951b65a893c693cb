import { appendFileSync, existsSync, statfsSync, statSync, truncateSync } from 'node:fs';
import { join } from 'node:path';
import { openDataFolder } from './data-folder.js';
import type { Store } from './store.js';

const RESERVE_BYTES = 2 * 1024 * 1024;
/** With less than this free, the store may not manage its own small writes. */
const FULL_BYTES = 256 * 1024;

/** A file that holds space back. Deleting a chat takes writes, so without it a full disk could never be cured. */
export class Reserve {
  private readonly file: string;
  private spenders = 0;
  private spent = 0;

  constructor(private readonly dataDir: string) {
    this.file = join(dataDir, 'reserve');
  }

  /** Lets a process start on a full disk. The other half stays, since a sandbox may take this one too. */
  lendHalf(): void {
    if (this.size <= RESERVE_BYTES / 2 || this.freeBytes >= FULL_BYTES) return;
    // A newer release's folder is refused untouched.
    openDataFolder(this.dataDir);
    this.resize(RESERVE_BYTES / 2);
  }

  /** Makes it whole if there is room to spare. Until then, what it gave up is not for checkpoints. */
  refill(store: Store): Promise<void> {
    if (this.size < RESERVE_BYTES && this.freeBytes > 2 * RESERVE_BYTES) this.resize(RESERVE_BYTES);
    return store.holdCheckpoints(this.size < RESERVE_BYTES && existsSync(this.file));
  }

  /** Gives all of it to work that frees space, if the disk is full. */
  async spendOn<T>(store: Store, work: () => Promise<T>): Promise<T> {
    if (this.spenders === 0 && (this.size === 0 || this.freeBytes >= FULL_BYTES)) return work();
    if (this.spenders++ === 0) this.spent = this.size;
    try {
      await store.holdCheckpoints(true);
      this.resize(0);
      return await work();
    } finally {
      if (--this.spenders === 0) {
        this.resize(this.spent);
        await this.refill(store);
      }
    }
  }

  private get size(): number {
    try {
      return statSync(this.file).size;
    } catch {
      return 0;
    }
  }

  private get freeBytes(): number {
    const { bavail, bfree, bsize } = statfsSync(this.dataDir);
    // Root may also use the blocks that the filesystem keeps for it.
    return (process.getuid?.() === 0 ? bfree : bavail) * bsize;
  }

  private resize(bytes: number): void {
    const missing = bytes - this.size;
    try {
      if (missing <= 0) truncateSync(this.file, bytes);
      // Zeros would take no room on a filesystem that compresses.
      else appendFileSync(this.file, process.getBuiltinModule('node:crypto').randomBytes(missing), { mode: 0o600 });
    } catch {
      // No call fails for the reserve's sake. If a sandbox was quicker to take the space, the next refill tries again.
    }
  }
}
