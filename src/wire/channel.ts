import { cancelled } from '../api/errors.js';
import { Frame } from './frames.js';
import { Inbox } from './inbox.js';
import { Outbox, type SendData } from './outbox.js';
import { STDOUT } from './protocol.js';

export type ChannelLink = { message(type: number, text: string): void; data: SendData };

/** One call's share of a connection, the same for the caller and for the side that serves it. */
export class Channel {
  readonly inbox: Inbox;
  readonly outbox: Outbox;
  /** Gets each note's JSON. */
  onNote: ((text: string) => void) | undefined;
  private stopped: Error | undefined;
  private stopListeners: (() => void)[] = [];
  private ended = false;

  constructor(private readonly link: ChannelLink) {
    this.inbox = new Inbox((bytes) => link.message(Frame.credit, String(bytes)));
    this.outbox = new Outbox(link.data);
  }

  get isStopped(): boolean {
    return this.stopped !== undefined;
  }

  /** Resolves once `data` is sent or the call is over. Never rejects. */
  write(data: Uint8Array, lane = STDOUT): Promise<void> {
    return this.ended ? Promise.resolve() : this.outbox.write(data, lane);
  }

  end(): void {
    if (this.ended) return;
    this.ended = true;
    this.outbox.after(() => {
      // After a cancel some data may have been dropped, and an end would pass the rest off as whole.
      if (!this.stopped) this.link.message(Frame.end, '');
    });
  }

  note(note: unknown): void {
    this.link.message(Frame.note, JSON.stringify(note));
  }

  /** Calls `listener` when the call is cancelled or the connection is lost, at once if that has happened. */
  onStop(listener: () => void): void {
    if (this.stopped) listener();
    else this.stopListeners.push(listener);
  }

  throwIfStopped(): void {
    if (this.stopped) throw this.stopped;
  }

  stop(reason: Error = cancelled()): void {
    if (this.stopped) return;
    this.stopped = reason;
    this.inbox.fail(reason);
    this.outbox.close();
    for (const listener of this.stopListeners.splice(0)) listener();
  }
}
