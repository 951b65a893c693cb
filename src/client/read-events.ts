import { toWarmboxError, WarmboxError } from '../api/errors.js';
import type { WireError } from '../api/operations/wire.js';
import type { HttpReply } from './transport.js';

/** Hands each server-sent event to `onEvent`, reading no further while that is busy, and returns the result. */
export async function readEvents<Event, Result>(reply: HttpReply, onEvent: (event: Event) => unknown): Promise<Result> {
  const { createParser } = await import('eventsource-parser');
  const pending: { event?: string; data: string }[] = [];
  const parser = createParser({ onEvent: (message) => pending.push(message) });
  const decoder = new TextDecoder();
  let last: { event: string; data: string } | undefined;

  // Reading to the end, past the result, frees the connection for the next call.
  for (let chunk = await reply.read(); chunk; chunk = await reply.read()) {
    parser.feed(decoder.decode(chunk, { stream: true }));
    for (const { event, data } of pending.splice(0)) {
      if (event === 'result' || event === 'error') last = { event, data };
      else {
        try {
          await onEvent(JSON.parse(data));
        } catch (error) {
          reply.cancel();
          throw toWarmboxError(error);
        }
      }
    }
  }
  if (!last) throw new Error('the reply ended early');
  if (last.event === 'result') return JSON.parse(last.data);
  const { code, message }: WireError = JSON.parse(last.data).error;
  throw new WarmboxError(code, message);
}
