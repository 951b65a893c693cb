import type { Channel } from '../wire/channel.js';
import type { Connection } from '../wire/connection.js';

/** How long a guest may be silent, or late with an answer that is due, before it counts as lost. */
export const PATIENCE_MS = 30_000;

const CHECKS = 6;

type Watched = { channel: Channel; dueAt: number; lateChecks: number };

/**
 * Drops a connection whose guest has stopped answering. Its timer runs only while calls are open. It counts checks,
 * not time, so that a host that was itself paused does not blame the guest.
 */
export class Watchdog {
  private readonly watched = new Set<Watched>();
  private timer: NodeJS.Timeout | undefined;
  private chunksSeen = 0;
  private silentChecks = 0;

  constructor(
    private readonly connection: Connection,
    private readonly patienceMs: number,
  ) {}

  /** An answer is due after `dueInMs`, or once the call is cancelled. Call the result when it has come. */
  watch(channel: Channel, dueInMs: number): () => void {
    const call = { channel, dueAt: Date.now() + dueInMs, lateChecks: 0 };
    this.watched.add(call);
    this.timer ??= setInterval(() => this.check(), this.patienceMs / CHECKS).unref();
    return () => this.watched.delete(call);
  }

  private check(): void {
    const heard = this.connection.chunksReceived !== this.chunksSeen;
    this.chunksSeen = this.connection.chunksReceived;
    this.silentChecks = heard || this.watched.size === 0 ? 0 : this.silentChecks + 1;
    if (this.watched.size === 0 || this.connection.isClosed) {
      clearInterval(this.timer);
      this.timer = undefined;
      return;
    }
    if (this.silentChecks === 1) this.connection.call('ping', null).answer.catch(() => {});
    if (this.silentChecks > CHECKS) this.connection.drop('it stopped answering');
    for (const call of this.watched) {
      const late = call.channel.isStopped || (Date.now() > call.dueAt && !call.channel.inbox.isBackedUp);
      call.lateChecks = late ? call.lateChecks + 1 : 0;
      if (call.lateChecks > CHECKS) this.connection.drop('it did not finish a call in time');
    }
  }
}
