import { readSync } from 'node:fs';
import { Socket } from 'node:net';
import { attempt } from '../failures.js';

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
  private sending: Promise<void> | undefined;
  private draining = false;

  constructor(private readonly fd: number) {
    this.socket = new Socket({ fd, writable: false });
    this.socket.on('error', () => {});
    this.socket.on('data', (data: Buffer) => this.pass(data));
  }

  sendTo(sink: OutputSink): void {
    this.sink = sink;
  }

  /** Passes on all that has been written, however far behind the sink is. Returns whether a writer remains. */
  drain(): boolean {
    this.draining = true;
    while (this.socket.readableLength > 0 && this.socket.read() !== null);
    if (this.socket.destroyed) return false;
    for (let total = 0; total < MAX_PIPE_BYTES; ) {
      const count = attempt(() => readSync(this.fd, probe));
      if (!count) return count === undefined;
      total += count;
      this.pass(Buffer.from(probe.subarray(0, count)));
    }
    return true;
  }

  /** From now on output is read and dropped, so that a background process neither blocks nor gets SIGPIPE. */
  abandon(): void {
    this.sink = undefined;
    this.socket.resume();
  }

  private pass(data: Buffer): void {
    const earlier = this.sending;
    const sending = this.sink?.(data);
    this.sending = sending;
    if (!sending) return;
    // Reads on while one chunk is on its way, which spares two system calls a chunk when the sink keeps up.
    if (earlier || this.draining) this.socket.pause();
    void sending.then(() => {
      if (this.sending !== sending) return;
      this.sending = undefined;
      this.socket.resume();
    });
  }
}
