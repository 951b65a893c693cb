import { readSync } from 'node:fs';
import { type ConnectOpts, Socket, type SocketConstructorOpts } from 'node:net';
import { attempt } from '../failures.js';

const FIRST_BYTES = 1024;
const CHUNK_BYTES = 64 * 1024;
/** The most that a pipe can hold. Past it, what is read was written after the shell's exit. */
const MAX_PIPE_BYTES = 1024 * 1024;

/** While the promise is pending, the writer is held back and `data` stays as it is. */
export type OutputSink = (data: Buffer) => Promise<void> | undefined;

const probe = Buffer.allocUnsafe(CHUNK_BYTES);

/** The reading end of a shell's stdout or stderr. It closes itself once the last writer has gone. */
export class OutputPipe {
  private readonly socket: Socket;
  private sink: OutputSink | undefined;
  /** Reused, so that any amount of output makes no garbage. */
  private buffer = Buffer.allocUnsafe(FIRST_BYTES);

  constructor(private readonly fd: number) {
    const options: SocketConstructorOpts & ConnectOpts = {
      fd,
      writable: false,
      onread: { buffer: () => this.buffer, callback: (count) => this.pass(count) },
    };
    this.socket = new Socket(options).on('error', () => {}).resume();
  }

  sendTo(sink: OutputSink): void {
    this.sink = sink;
  }

  /** Passes on all that has been written, however far behind the sink is. Returns whether a writer remains. */
  drain(): boolean {
    if (this.socket.destroyed) return false;
    for (let total = 0; total < MAX_PIPE_BYTES; ) {
      const count = attempt(() => readSync(this.fd, probe));
      if (!count) return count === undefined;
      total += count;
      void this.sink?.(Buffer.from(probe.subarray(0, count)));
    }
    return true;
  }

  /** From now on output is read and dropped, so that a background process neither blocks nor gets SIGPIPE. */
  abandon(): void {
    this.sink = undefined;
    this.buffer = probe;
  }

  private pass(count: number): boolean {
    const sending = this.sink?.(this.buffer.subarray(0, count));
    if (count === FIRST_BYTES && this.buffer.length === FIRST_BYTES) this.buffer = Buffer.allocUnsafe(CHUNK_BYTES);
    void sending?.then(() => this.socket.resume());
    return sending === undefined;
  }
}
