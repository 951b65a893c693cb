import { MAX_DATA_BYTES, ProtocolError } from './frames.js';
import { FRAME_COST, WINDOW_BYTES } from './inbox.js';

/** Sends one frame of data, and calls `sent` once the stream no longer needs its bytes. */
export type SendData = (data: Uint8Array, lane: number, sent: () => void) => void;

type Waiting = { data: Uint8Array; lane: number; done: () => void };

/** The data that a channel has yet to send, which goes out as the other side gives credit. */
export class Outbox {
  private waiting: Waiting[] = [];
  private credit = WINDOW_BYTES;
  private sending = false;
  private closed = false;

  constructor(private readonly send: SendData) {}

  /** Resolves once `data` may be reused: it was sent, or the channel has closed. Never rejects. */
  write(data: Uint8Array, lane: number): Promise<void> {
    if (this.closed) return Promise.resolve();
    return new Promise((done) => {
      this.waiting.push({ data, lane, done });
      this.flush();
    });
  }

  /** Calls `next` after all that was written has gone, or has been dropped. */
  after(next: () => void): void {
    if (this.waiting.length === 0) next();
    else this.waiting.push({ data: new Uint8Array(), lane: 0, done: next });
  }

  addCredit(bytes: number): void {
    this.credit += bytes;
    if (!(bytes > 0 && Number.isInteger(bytes) && this.credit <= WINDOW_BYTES)) {
      throw new ProtocolError('credit for data that it was never sent');
    }
    this.flush();
  }

  close(): void {
    this.closed = true;
    for (const { done } of this.waiting.splice(0)) done();
  }

  // One frame at a time, so that a peer that gives credit but never reads makes nothing pile up in the stream.
  private flush(): void {
    for (let first = this.waiting[0]; first && !this.sending; first = this.waiting[0]) {
      if (first.data.length === 0) {
        this.waiting.shift();
        first.done();
        continue;
      }
      const piece = first.data.subarray(0, MAX_DATA_BYTES);
      if (piece.length + FRAME_COST > this.credit) return;
      this.credit -= piece.length + FRAME_COST;
      first.data = first.data.subarray(piece.length);
      this.sending = true;
      this.send(piece, first.lane, this.sent);
    }
  }

  private readonly sent = (): void => {
    this.sending = false;
    this.flush();
  };
}
