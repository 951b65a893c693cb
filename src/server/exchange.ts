import type { IncomingMessage, ServerResponse } from 'node:http';
import type { Socket } from 'node:net';
import type { ErrorCode } from '../api/errors.js';
import type { PathParams } from '../api/operations/routes.js';

export type Caller = {
  keyId: string;
  /** Set if the key is limited to this app's chats. */
  app?: string;
};

const connectionSignals = new WeakMap<Socket, AbortSignal>();

/** One request with its reply. */
export class Exchange {
  readonly request: IncomingMessage;
  readonly response: ServerResponse;
  readonly startedAt = performance.now();
  /** What logs and metrics call it. They never hold its URL, which may hold a token. */
  operation = 'unknown';
  params: PathParams = {};
  caller?: Caller;
  errorCode?: ErrorCode;
  /** It lasts as long as its caller likes, so a shutdown does not wait for it. */
  isEndless = false;
  #hangUp?: AbortController;

  constructor(request: IncomingMessage, response: ServerResponse) {
    this.request = request;
    this.response = response;
  }

  /** Aborts if the caller goes away before it has the whole reply. */
  get signal(): AbortSignal {
    if (!this.#hangUp) {
      const hangUp = new AbortController();
      this.#hangUp = hangUp;
      if (this.request.socket.destroyed) hangUp.abort();
      else this.response.on('close', () => this.response.writableFinished || hangUp.abort());
    }
    return this.#hangUp.signal;
  }

  /** Cheaper, as the connection's requests share it. Only for calls that stop listening when they end. */
  get connectionSignal(): AbortSignal {
    const { socket } = this.request;
    let signal = connectionSignals.get(socket);
    if (!signal) {
      const closed = new AbortController();
      if (socket.destroyed) closed.abort();
      else socket.on('close', () => closed.abort());
      signal = closed.signal;
      connectionSignals.set(socket, signal);
    }
    return signal;
  }

  get query(): URLSearchParams {
    const { url = '' } = this.request;
    const start = url.indexOf('?');
    return new URLSearchParams(start < 0 ? '' : url.slice(start));
  }

  header(name: string): string | undefined {
    return this.request.headers[name]?.toString();
  }

  param(name: string): string {
    return this.params[name] ?? '';
  }
}
