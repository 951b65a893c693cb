import { request as httpRequest, type IncomingMessage } from 'node:http';
import { type Duplex, Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { cancelled, messageOf, WarmboxError } from '../api/errors.js';

const BODILESS = new Set([204, 205, 304]);
// They describe one connection, which ends here.
const HOP_HEADERS = new Set(['connection', 'keep-alive', 'transfer-encoding', 'upgrade', 'expect']);

async function* bodyOf(incoming: IncomingMessage): AsyncGenerator<Uint8Array> {
  yield* incoming;
}

function toResponse(incoming: IncomingMessage, method: string): Response {
  const { statusCode: status = 0 } = incoming;
  const headers = new Headers();
  for (const [name, values = []] of Object.entries(incoming.headersDistinct)) {
    if (!HOP_HEADERS.has(name)) for (const value of values) headers.append(name, value);
  }
  if (method === 'HEAD' || BODILESS.has(status)) {
    incoming.destroy();
    return new Response(null, { status, headers });
  }
  const chunks = bodyOf(incoming);
  const body = new ReadableStream<Uint8Array>({
    async pull(controller) {
      const { done, value } = await chunks.next();
      if (done) controller.close();
      else controller.enqueue(value);
    },
    cancel: () => void incoming.destroy(),
  });
  return new Response(body, { status, headers });
}

/** Sends `request` over a connection into a sandbox. Redirects are not followed, and bodies not decoded. */
export function fetchInside(socket: Duplex, port: number, request: Request): Promise<Response> {
  const { pathname, search } = new URL(request.url);
  const { method, signal } = request;
  const headers = Object.fromEntries([...request.headers].filter(([name]) => !HOP_HEADERS.has(name)));
  return new Promise((resolve, reject) => {
    const fail = (error: unknown): void => {
      socket.destroy();
      const message = `The server on port ${port} gave no valid HTTP reply: ${messageOf(error)}. Check its log.`;
      reject(signal.aborted ? cancelled() : new WarmboxError('NETWORK_REFUSED', message));
    };
    const options = { method, path: pathname + search, headers: { ...headers, host: `localhost:${port}` }, signal };
    const outgoing = httpRequest({ ...options, createConnection: () => socket }, (incoming) => {
      try {
        resolve(toResponse(incoming, method));
      } catch (error) {
        fail(error);
      }
    });
    outgoing.on('error', fail);
    sendBody(request, outgoing).catch(fail);
  });
}

const BUFFERED_BODY_BYTES = 16 * 2 ** 20;

/** Many small servers, Python's among them, cannot read a chunked body, so one of modest size is sent with its length. */
async function sendBody({ body }: Request, outgoing: ReturnType<typeof httpRequest>): Promise<void> {
  if (!body) return void outgoing.end();
  const head: Uint8Array[] = [];
  let bytes = 0;
  for await (const chunk of body.values({ preventCancel: true })) {
    head.push(chunk);
    bytes += chunk.length;
    if (bytes > BUFFERED_BODY_BYTES) break;
  }
  if (bytes <= BUFFERED_BODY_BYTES) return void outgoing.end(Buffer.concat(head));
  outgoing.write(Buffer.concat(head));
  await pipeline(Readable.from(body), outgoing);
}
