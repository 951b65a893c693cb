import type { Content } from '../api/chat.js';
import { toWarmboxError, WarmboxError } from '../api/errors.js';
import { operations, type ParsedInputs, type ResultOf, takesQuery } from '../api/operations/index.js';
import type { WireContent } from '../api/operations/operation.js';
import type { OperationName } from '../api/operations/routes.js';
import { EVENT_STREAM, PARTS } from '../api/operations/wire.js';
import { EventStream } from './event-stream.js';
import type { Exchange } from './exchange.js';
import { parseRequest, readQuery } from './parse-request.js';
import { PartReader } from './read-parts.js';
import { sendJson, wireError } from './replies.js';
import { collectJson, readJson, streamBody } from './request-body.js';

export type Call = {
  exchange: Exchange;
  /** Set if the caller accepts server-sent events. It returns a promise while the caller is behind. */
  onEvent?: (event: { type: string }) => Promise<void> | undefined;
  upload(): AsyncIterable<Uint8Array>;
  content(content: WireContent): Exclude<Content, string>;
};

/** One whose result is a download or a WebSocket sends that itself. */
export type Handlers = {
  [Name in OperationName]: (input: ParsedInputs[Name], call: Call) => Promise<ResultOf<Name>>;
};

export type HandlersOf<Group extends string> = Pick<Handlers, Extract<OperationName, `${Group}.${string}`>>;

function contentOf(content: WireContent, parts: PartReader | undefined): Exclude<Content, string> {
  if (typeof content === 'string') return Buffer.from(content);
  if ('base64' in content) return Buffer.from(content.base64, 'base64');
  if (!parts) throw new WarmboxError('INVALID_INPUT', `Invalid request. { "part" } needs a body of type ${PARTS}.`);
  return parts.part(content.part + 1);
}

export async function runOperation<Name extends OperationName>(
  name: Name,
  handler: Handlers[Name],
  exchange: Exchange,
  maxUploadMb: number,
): Promise<void> {
  const { request, response } = exchange;
  const operation = operations[name];
  const upload = (): AsyncGenerator<Buffer> => streamBody(request, maxUploadMb);
  const parts = operation.parts && exchange.header('content-type') === PARTS ? new PartReader(upload()) : undefined;
  const raw = takesQuery(name)
    ? readQuery(name, exchange.query)
    : await (parts ? collectJson(parts.part(0)) : readJson(request));
  const input = parseRequest(name, raw);

  const events =
    operation.events && exchange.header('accept')?.includes(EVENT_STREAM)
      ? new EventStream(response, parts !== undefined)
      : undefined;
  try {
    const result = await handler(input, {
      exchange,
      upload,
      onEvent: events && ((event) => events.send(event)),
      content: (content) => contentOf(content, parts),
    });
    if (events) events.end('result', result);
    else if (operation.result === 'nothing') response.writeHead(204).end();
    else if (typeof operation.result !== 'string') sendJson(response, result);
  } catch (error) {
    if (response.headersSent) events?.end('error', { error: wireError(toWarmboxError(error)) });
    throw error;
  } finally {
    events?.stop();
  }
}
