import type { Warmbox } from '../api/warmbox.js';
import type { createMcpEndpoint } from '../mcp/http.js';
import type { Exchange } from './exchange.js';
import { sendStream } from './replies.js';
import { streamBody } from './request-body.js';
import { webRequest } from './web-request.js';

const MAX_MESSAGE_MB = 16;

/** MCP over Streamable HTTP. Its SDK is loaded by the first request. */
export class McpRoute {
  readonly #box: Warmbox;
  #endpoint?: Promise<ReturnType<typeof createMcpEndpoint>>;

  constructor(box: Warmbox) {
    this.#box = box;
  }

  async handle(exchange: Exchange): Promise<void> {
    const { request, response, signal, caller } = exchange;
    const { method, url = '/' } = request;
    this.#endpoint ??= import('../mcp/http.js').then((mcp) => mcp.createMcpEndpoint(this.#box));
    const headers = Object.keys(request.headers)
      .filter((name) => name !== 'authorization' && name !== 'cookie')
      .map((name): [string, string] => [name, exchange.header(name) ?? '']);
    const body = method === 'POST' ? streamBody(request, MAX_MESSAGE_MB) : undefined;
    const reply = await (await this.#endpoint).handle(webRequest(url, { method, headers, signal }, body), {
      app: exchange.param('app'),
      chat: exchange.query.get('chat') ?? undefined,
      keyId: caller?.keyId ?? '',
    });
    response.writeHead(reply.status, Object.fromEntries(reply.headers)).flushHeaders();
    await sendStream(response, reply.body);
  }

  async close(): Promise<void> {
    await (await this.#endpoint)?.close();
  }
}
