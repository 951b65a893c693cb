import * as z from 'zod';
import type { Egress } from '../network/egress.js';
import type { Channel } from '../wire/channel.js';
import { ProtocolError } from '../wire/frames.js';
import { serveTunnel } from '../wire/tunnel.js';

export type Gateway = Pick<Egress, 'connect' | 'lookup'>;

const MAX_REQUEST_CHARACTERS = 4096;

function buildSchema() {
  const host = z.string();
  return z.discriminatedUnion('method', [
    z.object({ method: z.literal('egress'), params: z.object({ host, port: z.int().min(0).max(65535) }) }),
    z.object({ method: z.literal('lookup'), params: z.object({ host }) }),
  ]);
}

let schema: ReturnType<typeof buildSchema> | undefined;

/** Answers one of `HostCalls`. Throws at once if the request is none of them. */
export function serveHostCall(gateway: Gateway, request: string, channel: Channel): Promise<unknown> {
  if (request.length > MAX_REQUEST_CHARACTERS) throw new ProtocolError('a call that is too large');
  schema ??= buildSchema();
  const { method, params } = schema.parse(JSON.parse(request));
  if (method === 'lookup') return gateway.lookup(params.host).then((found) => ({ found }));
  const stop = new AbortController();
  channel.onStop(() => stop.abort());
  return gateway.connect(params.host, params.port, stop.signal).then((socket) => serveTunnel(channel, socket));
}
