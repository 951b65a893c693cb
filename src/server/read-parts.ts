import { WarmboxError } from '../api/errors.js';

/** Splits a body of parts. Each part can be read once, and waits until those before it have been read. */
export class PartReader {
  readonly #source: AsyncIterator<Buffer>;
  #buffered: Buffer = Buffer.alloc(0);
  #handedOut = 0;
  #previous: Promise<void> = Promise.resolve();

  constructor(source: AsyncIterator<Buffer>) {
    this.#source = source;
  }

  /** Part 0 is the JSON. */
  part(index: number): AsyncGenerator<Uint8Array> {
    if (index !== this.#handedOut++) {
      throw new WarmboxError('INVALID_INPUT', 'Invalid request. Number its parts from 0, in the order they are sent.');
    }
    const previous = this.#previous;
    let done = (): void => {};
    this.#previous = new Promise((resolve) => {
      done = resolve;
    });
    return this.#read(previous, done);
  }

  async *#read(previous: Promise<void>, done: () => void): AsyncGenerator<Uint8Array> {
    await previous;
    let isWhole = false;
    try {
      for (let left = await this.#length(); left > 0; left = await this.#length()) {
        while (left > 0) {
          const chunk = await this.#take(left);
          left -= chunk.length;
          yield chunk;
        }
      }
      isWhole = true;
    } finally {
      // The next part would begin in the middle of this one.
      if (!isWhole) {
        this.#buffered = Buffer.alloc(0);
        void this.#source.return?.();
      }
      done();
    }
  }

  async #length(): Promise<number> {
    let bytes = await this.#take(4);
    while (bytes.length < 4) bytes = Buffer.concat([bytes, await this.#take(4 - bytes.length)]);
    return bytes.readUInt32BE();
  }

  async #take(most: number): Promise<Buffer> {
    if (this.#buffered.length === 0) {
      const next = await this.#source.next();
      if (next.done) throw new WarmboxError('INVALID_INPUT', "The request's body ends inside a part. Send all of it.");
      this.#buffered = next.value;
    }
    const taken = this.#buffered.subarray(0, most);
    this.#buffered = this.#buffered.subarray(taken.length);
    return taken;
  }
}
