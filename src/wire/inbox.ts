import { ProtocolError } from './frames.js';

/** How much a channel's sender may have sent that its reader has not taken. */
export const WINDOW_BYTES = 1024 * 1024;
/** Charged for each frame on top of its bytes, so that a window of tiny frames is small in memory too. */
export const FRAME_COST = 256;

const SMALL_BYTES = 4096;

type Piece = { data: Buffer; lane: number; cost: number };

/** A promise that it returns holds back the sender. */
export type DataReader = (data: Buffer, lane: number) => unknown;

/** The data that a channel has received. Taking it gives the sender credit for more. It has one reader. */
export class Inbox {
  private pieces: Piece[] = [];
  private outstanding = 0;
  private taken = 0;
  private ended = false;
  private failure: Error | undefined;
  private wake: (() => void) | undefined;
  private interrupt: ((error: Error) => void) | undefined;

  constructor(private readonly grant: (bytes: number) => void) {}

  /** Whether the sender may be waiting for this side's reader. */
  get isBackedUp(): boolean {
    return this.pieces.length > 0;
  }

  push(data: Buffer, lane: number, startsFrame: boolean): void {
    const cost = data.length + (startsFrame ? FRAME_COST : 0);
    this.outstanding += cost;
    if (this.outstanding > WINDOW_BYTES) throw new ProtocolError('more data than it had credit for');
    if (this.ended) throw new ProtocolError('data after its end');
    if (this.failure) return;
    const last = this.pieces.at(-1);
    if (last?.lane === lane && last.data.length + data.length <= SMALL_BYTES) {
      last.data = Buffer.concat([last.data, data]);
      last.cost += cost;
    } else {
      // A small slice that waits would keep the whole of its chunk alive.
      const pins = last !== undefined && data.length * 4 < data.buffer.byteLength;
      this.pieces.push({ data: pins ? Buffer.from(data) : data, lane, cost });
    }
    this.wake?.();
  }

  end(): void {
    this.ended = true;
    this.wake?.();
  }

  /** Drops what waits and what is still to come, and fails the reader even if that is stuck. */
  fail(error: Error): void {
    this.failure ??= error;
    this.pieces = [];
    this.wake?.();
    this.interrupt?.(this.failure);
  }

  /** Passes all data to `reader`, and resolves at its end. */
  async read(reader: DataReader): Promise<void> {
    for (let piece = await this.take(); piece; piece = await this.take()) {
      const held = reader(piece.data, piece.lane);
      if (!(held instanceof Promise)) continue;
      await new Promise((resolve, reject) => {
        this.interrupt = reject;
        held.then(resolve, reject);
        if (this.failure) reject(this.failure);
      });
    }
  }

  async *[Symbol.asyncIterator](): AsyncGenerator<Buffer> {
    for (let piece = await this.take(); piece; piece = await this.take()) yield piece.data;
  }

  private async take(): Promise<Piece | undefined> {
    while (this.pieces.length === 0 && !this.ended && !this.failure) {
      await new Promise<void>((resolve) => {
        this.wake = resolve;
      });
      this.wake = undefined;
    }
    if (this.failure) throw this.failure;
    const piece = this.pieces.shift();
    this.taken += piece?.cost ?? 0;
    if (this.taken >= WINDOW_BYTES / 4 && !this.ended) {
      this.outstanding -= this.taken;
      this.grant(this.taken);
      this.taken = 0;
    }
    return piece;
  }
}
