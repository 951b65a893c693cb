import { toWarmboxError } from '../api/errors.js';
import type { Guest, OpenCall } from '../sandbox/guest.js';
import type { GuestCalls } from '../wire/protocol.js';

export type StreamedCall<Method extends keyof GuestCalls> = {
  call: OpenCall<Method>;
  stream: ReadableStream<Uint8Array>;
  /** Resolves with the first data or the end, and rejects if the call fails before either. */
  begun: Promise<unknown>;
};

/** A call's data as a stream. The guest sends no faster than it is read, and cancelling it cancels the call. */
export function streamOfCall<Method extends keyof GuestCalls>(
  guest: Guest,
  method: Method,
  params: GuestCalls[Method]['params'],
  signal?: AbortSignal,
): StreamedCall<Method> {
  let controller: ReadableStreamDefaultController<Uint8Array>;
  let isOver = false;
  let resume = (): void => {};
  let begin = (): void => {};
  const firstData = new Promise<void>((resolve) => {
    begin = resolve;
  });
  const end = (finish: () => void): void => {
    if (!isOver) finish();
    isOver = true;
    resume();
  };
  const stream = new ReadableStream<Uint8Array>({
    start(given) {
      controller = given;
    },
    pull: () => resume(),
    cancel: () => end(call.cancel),
  });
  const onData = (data: Buffer): Promise<void> | undefined => {
    begin();
    if (isOver) return undefined;
    controller.enqueue(data);
    if ((controller.desiredSize ?? 0) > 0) return undefined;
    return new Promise((resolve) => {
      resume = resolve;
    });
  };
  const call = guest.open(method, params, { signal, onData });
  call.result.then(
    () => end(() => controller.close()),
    (error: unknown) => end(() => controller.error(toWarmboxError(error))),
  );
  const begun = Promise.race([firstData, call.result]);
  begun.catch(() => {});
  return { call, stream, begun };
}
