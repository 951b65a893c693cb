import * as z from 'zod';
import type { Chat } from '../../api/chat.js';
import { WarmboxError } from '../../api/errors.js';
import { FETCH_HEADER, type FetchReplyHead } from '../../api/operations/wire.js';
import { downloadHeaders, sendStream } from '../replies.js';
import type { Call } from '../run-operation.js';
import { webRequest } from '../web-request.js';

const headSchema = z.strictObject({
  method: z.string().default('GET'),
  path: z.string().default('/'),
  headers: z.array(z.tuple([z.string(), z.string()])).default([]),
});

function requestOf({ exchange, upload }: Call): Request {
  const body = exchange.header('content-length') === '0' ? undefined : upload();
  try {
    const { path, ...init } = headSchema.parse(JSON.parse(decodeURIComponent(exchange.header(FETCH_HEADER) ?? '{}')));
    return webRequest(path, init, /^(GET|HEAD)$/i.test(init.method) ? undefined : body);
  } catch {
    const example = '{"method":"GET","path":"/","headers":[["accept","text/html"]]}';
    throw new WarmboxError('INVALID_INPUT', `Invalid ${FETCH_HEADER} header. It must be JSON like ${example}.`);
  }
}

/**
 * Both heads travel inside one header. So the sandbox gets none of the caller's own headers, with their key and cookie,
 * and its reply can set no cookie, redirect or page on this origin.
 */
export async function relayFetch(chat: Chat, port: number, call: Call): Promise<void> {
  const { response, signal } = call.exchange;
  const reply = await chat.fetch(port, requestOf(call), { signal });
  const head: FetchReplyHead = { status: reply.status, statusText: reply.statusText, headers: [...reply.headers] };
  response.writeHead(200, { ...downloadHeaders('reply'), [FETCH_HEADER]: encodeURIComponent(JSON.stringify(head)) });
  response.flushHeaders();
  await sendStream(response, reply.body);
}
