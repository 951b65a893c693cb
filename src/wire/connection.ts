import type { Duplex } from 'node:stream';
import { errorCodes, messageOf, toWarmboxError, WarmboxError } from '../api/errors.js';
import { Channel } from './channel.js';
import {
  Frame,
  frameHeader,
  frameReader,
  HEADER_BYTES,
  MAX_MESSAGE_BYTES,
  ProtocolError,
  textFrame,
} from './frames.js';
import { STDERR, STDOUT } from './protocol.js';

/** How many calls a guest may have open. Each can hold a socket and a window on the host. */
export const MAX_GUEST_CALLS = 256;

const MAX_ERROR_CHARACTERS = 2000;
const COPY_BELOW_BYTES = 2048;

export type ConnectionOptions = {
  side: 'host' | 'guest';
  /** Answers a call, given the JSON of its `{ method, params }`. To throw at once, not reject, drops the connection. */
  serve(request: string, channel: Channel): Promise<unknown>;
};

export type Call = {
  channel: Channel;
  /** Settles when the other side has finished, which may be before the channel's data has been read. */
  answer: Promise<unknown>;
  cancel(): void;
};

type Pending = { channel: Channel; resolve(result: unknown): void; reject(error: Error): void };

/** Carries many calls, opened by either side, over one byte stream. The host's channels are odd and the guest's even. */
export class Connection {
  readonly closed: Promise<WarmboxError>;
  /** Grows whenever the other side sends anything. */
  chunksReceived = 0;
  private failure: WarmboxError | undefined;
  private announceClose: (error: WarmboxError) => void = () => {};
  private readonly calls = new Map<number, Pending>();
  private readonly served = new Map<number, Channel>();
  private unsentAnswers = 0;
  private nextId: number;

  constructor(
    private readonly stream: Duplex,
    private readonly options: ConnectionOptions,
  ) {
    this.nextId = options.side === 'host' ? 1 : 2;
    this.closed = new Promise((resolve) => {
      this.announceClose = resolve;
    });
    const feed = frameReader({
      message: (type, id, text) => this.receive(type, id, text),
      data: (type, id, piece, first) =>
        this.find(id)?.inbox.push(piece, type === Frame.stderr ? STDERR : STDOUT, first),
    });
    stream.on('data', (chunk: Buffer) => {
      this.chunksReceived++;
      try {
        if (!this.failure) feed(chunk);
      } catch (error) {
        this.drop(`it sent ${error instanceof ProtocolError ? error.message : 'a message that is not valid'}`);
      }
    });
    stream.on('error', (error) => (error instanceof WarmboxError ? this.close(error) : this.drop(messageOf(error))));
    for (const event of ['end', 'close']) stream.on(event, () => this.drop('it stopped'));
    if (stream.destroyed) this.drop(stream.errored?.message ?? 'it stopped');
  }

  get isClosed(): boolean {
    return this.failure !== undefined;
  }

  /** Throws if the call cannot be sent. */
  call(method: string, params: unknown): Call {
    if (this.failure) throw this.failure;
    if (this.options.side === 'guest' && this.calls.size >= MAX_GUEST_CALLS) {
      throw new WarmboxError('LIMIT_EXCEEDED', `A sandbox may have ${MAX_GUEST_CALLS} connections open. Close some.`);
    }
    const id = this.nextId;
    const frame = textFrame(Frame.open, id, checkedJson({ method, params }));
    this.nextId = (id + 2) % 2 ** 32;
    const channel = this.createChannel(id, this.calls);
    const answer = new Promise((resolve, reject) => this.calls.set(id, { channel, resolve, reject }));
    this.stream.write(frame);
    const cancel = (): void => {
      if (!channel.isStopped && this.calls.has(id)) this.stream.write(textFrame(Frame.cancel, id, ''));
      channel.stop();
    };
    return { channel, answer, cancel };
  }

  /** Ends the connection because of something that the other side did, given as a clause. */
  drop(cause: string): void {
    if (this.failure) return;
    const message = `The sandbox was lost: ${cause.replace(/\.$/, '')}. Its files are kept, and the next call starts it again.`;
    this.close(new WarmboxError('SANDBOX_UNAVAILABLE', message));
  }

  close(error: WarmboxError): void {
    if (this.failure) return;
    this.failure = error;
    this.announceClose(error);
    this.stream.destroy();
    const channels = [...this.served.values()];
    for (const { channel, reject } of this.calls.values()) {
      channels.push(channel);
      reject(error);
    }
    this.calls.clear();
    this.served.clear();
    for (const channel of channels) channel.stop(error);
  }

  private createChannel(id: number, open: Map<number, unknown>): Channel {
    return new Channel({
      message: (type, text) => {
        if (open.has(id)) this.stream.write(textFrame(type, id, text));
      },
      data: (data, lane, sent) => this.sendData(lane === STDERR ? Frame.stderr : Frame.stdout, id, data, sent),
    });
  }

  private sendData(type: number, id: number, data: Uint8Array, sent: () => void): void {
    if (data.length < COPY_BELOW_BYTES) {
      const frame = frameHeader(type, id, data.length, data.length);
      frame.set(data, HEADER_BYTES);
      this.stream.write(frame, sent);
      return;
    }
    this.stream.cork();
    this.stream.write(frameHeader(type, id, data.length));
    this.stream.write(data, sent);
    this.stream.uncork();
  }

  private isOurs(id: number): boolean {
    return id % 2 === this.nextId % 2;
  }

  /** A caller's frames may cross the answer that closed their channel, but nothing may follow an answer. */
  private find(id: number): Channel | undefined {
    if (!this.isOurs(id)) return this.served.get(id);
    const pending = this.calls.get(id);
    if (!pending) throw new ProtocolError('a frame for a call that is not open');
    return pending.channel;
  }

  private receive(type: number, id: number, text: string): void {
    if (this.failure) return;
    const channel = this.find(id);
    if (type === Frame.end) channel?.inbox.end();
    else if (type === Frame.note) channel?.onNote?.(text);
    else if (type === Frame.credit) channel?.outbox.addCredit(Number(text));
    else if (type === Frame.cancel && !this.isOurs(id)) channel?.stop();
    else if (type === Frame.open && !channel) this.accept(id, text);
    else if ((type === Frame.result || type === Frame.error) && this.isOurs(id))
      this.settle(type, id, JSON.parse(text));
    else throw new ProtocolError('a frame out of place');
  }

  private settle(type: number, id: number, value: unknown): void {
    const pending = this.calls.get(id);
    if (type === Frame.result) pending?.resolve(value);
    else pending?.reject(receivedError(value));
    this.calls.delete(id);
    pending?.channel.inbox.end();
    pending?.channel.outbox.close();
  }

  private accept(id: number, request: string): void {
    // An answer counts until it has left, or a guest that never reads could make them pile up here.
    if (this.options.side === 'host' && (this.served.size >= MAX_GUEST_CALLS || this.unsentAnswers > MAX_GUEST_CALLS)) {
      throw new ProtocolError('too many calls at once');
    }
    const channel = this.createChannel(id, this.served);
    this.served.set(id, channel);
    const answer = (type: number, text: string): void =>
      channel.outbox.after(() => {
        channel.outbox.close();
        if (!this.served.delete(id)) return;
        this.unsentAnswers++;
        this.stream.write(textFrame(type, id, text), () => this.unsentAnswers--);
      });
    this.options
      .serve(request, channel)
      .then((result) => answer(Frame.result, checkedJson(result ?? null)))
      .catch((error: unknown) => {
        const { code, message } = toWarmboxError(error);
        answer(Frame.error, JSON.stringify({ code, message: message.slice(0, MAX_ERROR_CHARACTERS) }));
      });
  }
}

function checkedJson(value: unknown): string {
  const text = JSON.stringify(value);
  if (Buffer.byteLength(text) <= MAX_MESSAGE_BYTES) return text;
  const limit = `${MAX_MESSAGE_BYTES / 1024 / 1024} MiB`;
  throw new WarmboxError(
    'LIMIT_EXCEEDED',
    `A command and its variables may take up ${limit}. Pass large data in a file.`,
  );
}

function receivedError(value: unknown): WarmboxError {
  if (typeof value === 'object' && value && 'code' in value && 'message' in value) {
    const code = errorCodes.find((known) => known === value.code);
    if (code && typeof value.message === 'string') {
      return new WarmboxError(code, value.message.slice(0, MAX_ERROR_CHARACTERS));
    }
  }
  throw new ProtocolError('an error that is not valid');
}
