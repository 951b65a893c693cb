import { Duplex } from 'node:stream';
import type Docker from 'dockerode';
import { keepTail } from '../../output.js';

const HEADER_BYTES = 8;
const STDOUT = 1;

export type Attachment = {
  /** The container's stdin and stdout. It does not end by itself: the caller knows why it should. */
  stream: Duplex;
  /** Resolves when the engine has closed the connection. */
  closed: Promise<void>;
  stderr(): string;
};

/** Attaches to a container before it starts. Unlike dockerode's own demultiplexer, this holds the sender back. */
export async function attach(container: Docker.Container): Promise<Attachment> {
  const socket = await container.attach({ hijack: true, stream: true, stdin: true, stdout: true, stderr: true });
  if (!(socket instanceof Duplex)) throw new Error('the engine did not upgrade the attached connection');
  const stderr = keepTail(1024);
  const stream = new Duplex({
    read: () => void socket.resume(),
    // A failed write is followed by the connection's end, which has the better reason.
    write: (chunk: Buffer, _encoding, done) => void socket.write(chunk, () => done()),
    writev: (chunks, done) => void socket.write(Buffer.concat(chunks.map(({ chunk }) => chunk)), () => done()),
    final: (done) => void socket.end(() => done()),
    destroy(error, done) {
      socket.destroy();
      done(error);
    },
  });

  let header: Buffer = Buffer.alloc(0);
  let lane = STDOUT;
  let remaining = 0;
  socket.on('data', (data: Buffer) => {
    for (let at = 0; at < data.length; ) {
      const piece = data.subarray(at, at + (remaining || HEADER_BYTES - header.length));
      at += piece.length;
      if (remaining > 0) {
        remaining -= piece.length;
        if (lane !== STDOUT) stderr.push(piece);
        else if (!stream.push(piece)) socket.pause();
        continue;
      }
      header = header.length > 0 ? Buffer.concat([header, piece]) : piece;
      if (header.length < HEADER_BYTES) continue;
      [lane, remaining, header] = [header.readUInt8(0), header.readUInt32BE(4), header.subarray(0, 0)];
    }
  });

  const closed = new Promise<void>((resolve) => {
    for (const event of ['end', 'error', 'close']) socket.on(event, () => resolve());
  });
  return { stream: stream.on('error', () => {}), closed, stderr: () => stderr.text().trim() };
}
