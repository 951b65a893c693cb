import { newId } from '../store/ids.js';
import { deleteOwner, listOwners, type OwnerRow, writeOwner } from '../store/owners.js';
import { processStatus, thisProcess } from '../store/process-identity.js';
import type { Database } from '../store/schema.js';

const LEASE_MS = 9000;
const RENEW_EVERY_MS = 2500;
// The rest of the lease is the margin for clocks that differ and calls that are under way.
const TRUSTED_MS = 6000;

/** This process as the holder of chats and sandboxes. One renewal keeps all its leases. */
export class Owner {
  readonly id = newId();
  /** Grows whenever others may have taken this process for dead. A lease from an earlier term must be checked. */
  term = 0;
  private addresses: Pick<OwnerRow, 'url' | 'publicUrl'> = { url: null, publicUrl: null };
  private renewedAt = Number.NEGATIVE_INFINITY;
  private renewing: Promise<void> | undefined;
  private timer: NodeJS.Timeout | undefined;
  private isClosed = false;

  /** Without `mayReplaceStalled`, a process that is seen to be running keeps its chats however long it stalls. */
  constructor(
    private readonly db: Database,
    private readonly mayReplaceStalled: boolean,
  ) {}

  /** Where other processes reach this one, if it is a server. */
  get url(): string | null {
    return this.addresses.url;
  }

  private get isTrusted(): boolean {
    return Date.now() - this.renewedAt < TRUSTED_MS;
  }

  /** Call before taking or using a lease. */
  async confirm(): Promise<void> {
    try {
      while (!this.isTrusted && !this.isClosed) await this.renew();
    } catch (error) {
      // On a full disk nothing can be renewed, and a command in a chat that is awake may be the way to make room.
      if (this.mayReplaceStalled || this.term === 0) throw error;
      this.term++;
    }
  }

  private renew(): Promise<void> {
    // A renewal that fails here is tried, and reported, by the next call that needs it.
    this.timer ??= setInterval(() => this.renew().catch(() => {}), RENEW_EVERY_MS).unref();
    const now = Date.now();
    this.renewing ??= writeOwner(this.db, {
      id: this.id,
      process: thisProcess,
      ...this.addresses,
      expiresAt: now + LEASE_MS,
    })
      .then(() => {
        if (!this.isTrusted) this.term++;
        this.renewedAt = now;
      })
      .finally(() => {
        this.renewing = undefined;
      });
    return this.renewing;
  }

  async advertise(addresses: { url: string; publicUrl: string }): Promise<void> {
    await this.renewing;
    this.addresses = addresses;
    await this.renew();
  }

  private isAlive({ id, process, expiresAt }: OwnerRow): boolean {
    const status = processStatus(process);
    if (status === 'ended') return false;
    return id === this.id || (status === 'running' && !this.mayReplaceStalled) || expiresAt > Date.now();
  }

  /** The owners that are alive, by id, the newest first; and the rest. */
  async survey(): Promise<{ alive: Map<string, OwnerRow>; dead: OwnerRow[] }> {
    const alive = new Map<string, OwnerRow>();
    const dead: OwnerRow[] = [];
    for (const row of await listOwners(this.db)) {
      if (this.isAlive(row)) alive.set(row.id, row);
      else dead.push(row);
    }
    return { alive, dead };
  }

  async close(): Promise<void> {
    this.isClosed = true;
    clearInterval(this.timer);
    await this.renewing?.catch(() => {});
    if (this.timer) await deleteOwner(this.db, { id: this.id, expiresAt: Number.MAX_SAFE_INTEGER });
  }
}
