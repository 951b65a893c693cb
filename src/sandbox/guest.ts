import type { Duplex } from 'node:stream';
import { cancelled, type ErrorCode, WarmboxError } from '../api/errors.js';
import { type Call, Connection } from '../wire/connection.js';
import type { DataReader } from '../wire/inbox.js';
import type { GuestCalls } from '../wire/protocol.js';
import { openTunnel } from '../wire/tunnel.js';
import { type Method, type Result, resultSchema } from './guest-results.js';
import { type Gateway, serveHostCall } from './host-calls.js';
import { PATIENCE_MS, Watchdog } from './watchdog.js';

type Params<M extends Method> = GuestCalls[M]['params'];
type Note<M extends Method> = GuestCalls[M] extends { note: infer N } ? N : never;

export type OpenCallOptions = { signal?: AbortSignal; onData?: DataReader };
export type CallOptions = OpenCallOptions & { input?: AsyncIterable<Uint8Array> };

export type OpenCall<M extends Method> = {
  /** Resolves once `data` is sent, or the call is over. Never rejects: `result` does. */
  write(data: Uint8Array): Promise<void>;
  end(): void;
  note(note: Note<M>): void;
  cancel(): void;
  /** Settles after all data has been passed to `onData`. */
  result: Promise<Result<M>>;
};

/** The host's end of a sandbox's connection. */
export type Guest = {
  readonly hello: Result<'hello'>;
  readonly closed: Promise<WarmboxError>;
  readonly isClosed: boolean;
  close(): void;
  call<M extends Method>(method: M, params: Params<M>, options?: CallOptions): Promise<Result<M>>;
  open<M extends Method>(method: M, params: Params<M>, options?: OpenCallOptions): OpenCall<M>;
  /** A TCP connection to a port on the sandbox's loopback. */
  socket(port: number): Promise<Duplex>;
};

export type ConnectGuestOptions = Params<'hello'> & { egress: Gateway; patienceMs?: number };

const promptMethods = new Set<Method>(['ping', 'configure', 'inspect', 'writeState', 'link', 'mark', 'readProfile']);

/** Other codes make callers act, say by signing a user out, so a guest may not raise them. */
const guestCodes = new Set<ErrorCode>([
  'NOT_FOUND',
  'INVALID_INPUT',
  'INVALID_PACKAGE',
  'LIMIT_EXCEEDED',
  'DISK_FULL',
  'SANDBOX_UNAVAILABLE',
]);

export async function connectGuest(stream: Duplex, options: ConnectGuestOptions): Promise<Guest> {
  const { lease, processLimit, egress, patienceMs = PATIENCE_MS } = options;
  const connection = new Connection(stream, {
    side: 'host',
    serve: (request, channel) => serveHostCall(egress, request, channel),
  });
  const watchdog = new Watchdog(connection, patienceMs);

  function start<M extends Method>(method: M, params: Params<M>): Call {
    const call = connection.call(method, params);
    const timeoutMs = params && 'timeoutMs' in params ? params.timeoutMs : Number.POSITIVE_INFINITY;
    const answered = watchdog.watch(
      call.channel,
      method === 'hello' || promptMethods.has(method) ? patienceMs : timeoutMs,
    );
    call.answer.then(answered, answered);
    return call;
  }

  async function finish<M extends Method>(
    method: M,
    call: Call,
    { signal, onData }: OpenCallOptions,
  ): Promise<Result<M>> {
    signal?.addEventListener('abort', call.cancel);
    try {
      await call.channel.inbox.read(onData ?? (() => {}));
    } catch (error) {
      call.cancel();
      await call.answer.catch(() => {});
      throw error;
    } finally {
      signal?.removeEventListener('abort', call.cancel);
    }
    const parsed = resultSchema(method).safeParse(await call.answer.catch(distrust), { jitless: true });
    if (parsed.success) return parsed.data;
    connection.drop(`its answer to ${method} is not valid`);
    throw await connection.closed;
  }

  function distrust(error: WarmboxError): never {
    throw connection.isClosed || guestCodes.has(error.code) ? error : new WarmboxError('INTERNAL', error.message);
  }

  function open<M extends Method>(method: M, params: Params<M>, options: OpenCallOptions = {}): OpenCall<M> {
    let call: Call | undefined;
    const result = (async () => {
      if (options.signal?.aborted) throw cancelled();
      call = start(method, params);
      return finish(method, call, options);
    })();
    // Its owner may be busy writing when it fails.
    result.catch(() => {});
    return {
      write: async (data) => call?.channel.write(data),
      end: () => call?.channel.end(),
      note: (note) => call?.channel.note(note),
      cancel: () => call?.cancel(),
      result,
    };
  }

  function call<M extends Method>(method: M, params: Params<M>, options: CallOptions = {}): Promise<Result<M>> {
    const opened = open(method, params, options);
    return options.input ? sendInput(opened, options.input) : opened.result;
  }

  const close = (): void =>
    connection.close(new WarmboxError('SANDBOX_UNAVAILABLE', 'The sandbox was stopped during this call. Try again.'));

  const hello = await call('hello', { lease, processLimit }).catch((error: unknown) => {
    close();
    throw error;
  });
  return {
    hello,
    closed: connection.closed,
    get isClosed() {
      return connection.isClosed;
    },
    close,
    call,
    open,
    socket: async (port) => openTunnel(start('connect', { port })),
  };
}

/** Does not wait for `input` once the call is over: a command need not read its stdin, which may never end. */
async function sendInput<M extends Method>(call: OpenCall<M>, input: AsyncIterable<Uint8Array>): Promise<Result<M>> {
  let over = false;
  let failure: { error: unknown } | undefined;
  async function send(): Promise<void> {
    for await (const chunk of input) {
      await call.write(chunk);
      if (over) return;
    }
    call.end();
  }
  send().catch((error: unknown) => {
    failure = { error };
    call.cancel();
  });
  try {
    return await call.result;
  } catch (error) {
    throw failure ? failure.error : error;
  } finally {
    over = true;
  }
}
