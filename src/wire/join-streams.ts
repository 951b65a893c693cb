import { Duplex, type Readable, type Writable } from 'node:stream';

/** One stream from two. Unlike `Duplex.from`, it keeps a corked batch as one write and loads nothing more. */
export function joinStreams(input: Readable, output: Writable): Duplex {
  const joined = new Duplex({
    read: () => input.resume(),
    write: (chunk: Buffer, _encoding, done) => void output.write(chunk, done),
    writev(chunks, done) {
      output.cork();
      for (const [index, { chunk }] of chunks.entries())
        output.write(chunk, index === chunks.length - 1 ? done : undefined);
      output.uncork();
    },
    final: (done) => void output.end(done),
    destroy(error, done) {
      input.destroy();
      output.destroy();
      done(error);
    },
  });
  input.on('data', (chunk: Buffer) => joined.push(chunk) || input.pause());
  input.on('end', () => joined.push(null));
  for (const stream of [input, output]) stream.on('error', (error: Error) => joined.destroy(error));
  return joined;
}
