import type { Content } from '../api/chat.js';
import { cancelled, codeOf, errorCodes, messageOf, SHUTTING_DOWN, WarmboxError } from '../api/errors.js';
import type { EventOf, InputOf, ResultOf } from '../api/operations/index.js';
import { escapeSegment, type OperationName, type PathParams, routes } from '../api/operations/routes.js';
import { BYTES, EVENT_STREAM, PARTS, type WireError } from '../api/operations/wire.js';
import { checked, partsBody, rawBody } from './bodies.js';
import { readEvents } from './read-events.js';
import type { HttpReply, HttpRequest, Transport } from './transport.js';

export type CallOptions<Name extends OperationName> = {
  upload?: Content;
  /** The streams that the input names as `{ part }`. */
  parts?: Content[];
  headers?: Record<string, string>;
  signal?: AbortSignal;
  /** Making it twice is harmless, as with every GET. */
  repeatable?: boolean;
  onEvent?: (event: EventOf<Name>) => unknown;
};

type Call<Name extends OperationName> = [name: Name, at: PathParams, input: InputOf<Name>, options?: CallOptions<Name>];

const MAX_TRIES = 3;

/** Calls the operations of the table on one server. */
export class Remote {
  readonly transport: Transport;
  #isClosed = false;

  constructor(transport: Transport) {
    this.transport = transport;
  }

  async call<Name extends OperationName>(...[name, at, input, options = {}]: Call<Name>): Promise<ResultOf<Name>> {
    this.refuseIfClosed();
    // With streams to send, the events' heartbeat is how the server learns that the caller has gone.
    const onEvent = options.onEvent ?? (options.parts?.length ? () => {} : undefined);
    try {
      const reply = await this.#send(name, at, input, { ...options, onEvent });
      if (onEvent) return await readEvents(reply, onEvent);
      return JSON.parse((await reply.text()) || 'null');
    } catch (error) {
      throw this.#explain(error, options.signal);
    }
  }

  /** Calls an operation that has no result. */
  async run<Name extends OperationName>(...call: Call<Name>): Promise<void> {
    await this.call(...call);
  }

  async download<Name extends OperationName>(
    ...[name, at, input, options = {}]: Call<Name>
  ): Promise<{ reply: HttpReply; body: ReadableStream<Uint8Array> }> {
    this.refuseIfClosed();
    const fail = (error: unknown): never => {
      throw this.#explain(error, options.signal);
    };
    const reply = await this.#send(name, at, input, options).catch(fail);
    const body = new ReadableStream<Uint8Array>({
      async pull(controller) {
        const chunk = await reply.read().catch(fail);
        if (chunk) controller.enqueue(chunk);
        else controller.close();
      },
      cancel: () => reply.cancel(),
    });
    return { reply, body };
  }

  refuseIfClosed(): void {
    if (this.#isClosed) throw new WarmboxError('INVALID_INPUT', 'This warmbox is closed. Open another.');
  }

  close(): void {
    this.#isClosed = true;
    this.transport.close();
  }

  async #send<Name extends OperationName>(...[name, at, input, options = {}]: Call<Name>): Promise<HttpReply> {
    if (options.signal?.aborted) throw cancelled();
    const { method } = routes[name];
    const { upload, parts, signal, repeatable = method === 'GET' } = options;
    const isUpload = 'upload' in options;
    const request: HttpRequest = {
      method,
      path: pathOf(name, at),
      headers: { ...options.headers },
      signal,
      repeatable,
    };
    if (method === 'GET' || method === 'DELETE' || isUpload) request.path += queryOf(input);
    if (isUpload) {
      request.headers['content-type'] = BYTES;
      request.body = rawBody(checked(upload));
    } else if (method === 'POST' || method === 'PUT') {
      request.headers['content-type'] = parts?.length ? PARTS : 'application/json';
      request.body = parts?.length ? partsBody([JSON.stringify(input), ...parts.map(checked)]) : JSON.stringify(input);
    }
    if (options.onEvent) request.headers.accept = EVENT_STREAM;
    for (let tries = 1; ; tries++) {
      const reply = await this.transport.request(request);
      if (reply.status < 300) return reply;
      const error = errorOf(reply.status, await reply.text());
      // That replica has not begun the call, and has closed the connection. A new one may lead to another.
      if (error.message !== SHUTTING_DOWN || typeof request.body === 'object' || tries === MAX_TRIES) throw error;
    }
  }

  #explain(error: unknown, signal?: AbortSignal): WarmboxError {
    if (signal?.aborted || this.#isClosed) return cancelled();
    if (error instanceof WarmboxError) return error;
    const cause = error instanceof SyntaxError ? 'its reply is not JSON' : (codeOf(error) ?? messageOf(error));
    const message = `No answer from the warmbox server at ${this.transport.url} (${cause}). Check the URL, and that it is running.`;
    return new WarmboxError('SERVER_UNAVAILABLE', message, { cause: error });
  }
}

function errorOf(status: number, text: string): Error {
  try {
    const { code, message }: WireError = JSON.parse(text).error;
    if (errorCodes.includes(code)) return new WarmboxError(code, message);
  } catch {
    // A proxy's page, or another program on that port.
  }
  if (status === 431) return new WarmboxError('INVALID_INPUT', 'A name, id or path is far too long. Shorten it.');
  return new Error(`HTTP ${status}`);
}

function encode(name: string, text: string): string {
  try {
    return encodeURIComponent(text);
  } catch {
    throw new WarmboxError(
      'INVALID_INPUT',
      `Invalid ${name}. It holds half of a surrogate pair; pass whole characters.`,
    );
  }
}

export function pathOf(name: OperationName, at: PathParams): string {
  const [path = '', draftPath] = routes[name].paths;
  return (draftPath && 'skill' in at ? draftPath : path).replace(/\{(\w+)\}/g, (_, param: string) => {
    const value = at[param];
    if (typeof value !== 'string') throw new WarmboxError('INVALID_INPUT', `Invalid ${param}. It must be a string.`);
    return encode(param, escapeSegment(value));
  });
}

export function queryOf(input: unknown): string {
  const given = Object.entries(input ?? {}).filter(([, value]) => value !== undefined);
  return given.map(([name, value], index) => `${index ? '&' : '?'}${name}=${encode(name, String(value))}`).join('');
}
