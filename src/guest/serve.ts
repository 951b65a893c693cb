import { mkdirSync } from 'node:fs';
import type { Duplex } from 'node:stream';
import type { Variables } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import type { Channel } from '../wire/channel.js';
import { Connection } from '../wire/connection.js';
import { ProtocolError } from '../wire/frames.js';
import { type GuestCalls, HOME, WORKSPACE } from '../wire/protocol.js';
import { answerCall, type Request } from './calls.js';
import { attempt } from './failures.js';
import { sweepLeftovers } from './files/staging.js';
import { setHost } from './network.js';
import { imageEnv } from './processes/environment.js';
import { setProcessLimit } from './processes/flood.js';
import { keepSpare } from './processes/spare-shell.js';

type Owner = { lease: number; connection: Connection; calls: Set<Promise<unknown>>; ready: Promise<unknown> };

let owner: Owner | undefined;

async function boot(): Promise<void> {
  for (const folder of [WORKSPACE, HOME]) attempt(() => mkdirSync(folder, { recursive: true }));
  await sweepLeftovers();
  setImmediate(keepSpare);
}

/** Serves one connection, and resolves when it has ended. The guest may then serve another. */
export async function serveConnection(stream: Duplex): Promise<void> {
  const calls = new Set<Promise<unknown>>();
  const connection: Connection = new Connection(stream, { side: 'guest', serve });

  async function hello({
    lease,
    processLimit,
  }: GuestCalls['hello']['params']): Promise<{ env: Variables; resumed: boolean }> {
    const previous = owner;
    const replaced = new WarmboxError('SANDBOX_UNAVAILABLE', 'The sandbox has a newer owner.');
    if (previous && lease < previous.lease) {
      connection.close(replaced);
      throw replaced;
    }
    previous?.connection.close(replaced);
    const ready = previous ? Promise.allSettled([previous.ready, ...previous.calls]) : boot();
    owner = { lease, connection, calls, ready };
    setHost(connection);
    setProcessLimit(processLimit);
    await ready;
    return { env: imageEnv(), resumed: previous !== undefined };
  }

  function serve(text: string, channel: Channel): Promise<unknown> {
    const request: Request | { method: 'hello'; params: GuestCalls['hello']['params'] } = JSON.parse(text);
    const greeted = owner?.connection === connection;
    if (greeted === (request.method === 'hello')) throw new ProtocolError('a call out of order');
    if (request.method === 'hello') return hello(request.params);
    const answer = answerCall(request, channel);
    const forget = (): boolean => calls.delete(answer);
    calls.add(answer);
    answer.then(forget, forget);
    return answer;
  }

  await connection.closed;
}
