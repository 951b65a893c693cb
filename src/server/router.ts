import { RegExpRouter } from 'hono/router/reg-exp-router';
import { WarmboxError } from '../api/errors.js';
import { operationNames } from '../api/operations/index.js';
import { type OperationName, routes, unescapeSegment } from '../api/operations/routes.js';
import { rethrowEndingTurn } from '../api/refused-turn.js';
import type { EmbeddedWarmbox } from '../warmbox/embedded.js';
import { type Access, accessTo } from './access.js';
import { chatHandles } from './chat-handles.js';
import { sendConsole, signIn } from './console.js';
import type { Exchange } from './exchange.js';
import { Gate } from './gate.js';
import { appHandlers } from './handlers/apps.js';
import { chatHandlers } from './handlers/chats.js';
import { skillHandlers } from './handlers/skills.js';
import { systemHandlers } from './handlers/system.js';
import { workspaceHandlers } from './handlers/workspaces.js';
import type { McpRoute } from './mcp-route.js';
import type { Metrics } from './metrics.js';
import { openApiDocument } from './openapi.js';
import type { ServerSettings } from './options.js';
import { Origins } from './origins.js';
import { checkEscapes } from './parse-request.js';
import { sendJson, sendText } from './replies.js';
import { type Handlers, runOperation } from './run-operation.js';
import type { Sessions } from './sessions.js';

type Target = { name: string; access: Access; run(exchange: Exchange): unknown };

type Services = { box: EmbeddedWarmbox; settings: ServerSettings; sessions: Sessions; metrics: Metrics; mcp: McpRoute };

/** Checks each request's Host, Origin and key, in that order, and then runs what its URL names. */
export function createRouter({
  box,
  settings,
  sessions,
  metrics,
  mcp,
}: Services): (exchange: Exchange) => Promise<void> {
  const origins = new Origins(settings);
  const gate = new Gate(box.hosting, sessions, origins, settings.requestsPerSecond);
  const handleOf = chatHandles(box);
  const handlers: Handlers = {
    ...skillHandlers(box.skills),
    ...appHandlers(box.apps),
    ...chatHandlers(box, handleOf),
    ...workspaceHandlers(box, gate, handleOf),
    ...systemHandlers(box, sessions),
  };

  const router = new RegExpRouter<Target>();
  const add = (method: string, path: string, name: string, access: Access, run: Target['run']): void =>
    router.add(method, path.replace(/\{(\w+)\}/g, ':$1'), { name, access, run });
  const addOperation = <Name extends OperationName>(name: Name): void => {
    const plain = (exchange: Exchange): Promise<void> =>
      runOperation(name, handlers[name], exchange, settings.maxUploadMb);
    const turn = (exchange: Exchange): Promise<void> =>
      plain(exchange).catch((error: unknown) => rethrowEndingTurn(error, () => handleOf(exchange)));
    const run = name === 'chat.prepare' || name === 'chat.send' ? turn : plain;
    for (const path of routes[name].paths) add(routes[name].method, path, name, accessTo(name, path), run);
  };

  operationNames.forEach(addOperation);
  for (const method of ['GET', 'POST', 'DELETE']) {
    add(method, '/v1/apps/{app}/mcp', 'mcp', 'own app', (exchange) => mcp.handle(exchange));
  }
  let document: object | undefined;
  add('GET', '/openapi.json', 'openapi', 'anyone', ({ response }) => {
    document ??= openApiDocument();
    sendJson(response, document);
  });
  add('GET', '/metrics', 'metrics', 'admin', async ({ response }) =>
    sendText(response, 200, metrics.registry.contentType, await metrics.registry.metrics()),
  );
  add('GET', '/signin', 'signin', 'anyone', (exchange) => signIn(exchange, sessions));

  function find(exchange: Exchange, method: string, path: string): Target {
    const [[match], values] = router.match(method, path);
    if (!match) {
      if (method === 'GET' && !path.startsWith('/v1/')) {
        return { name: 'console', access: 'anyone', run: () => sendConsole(exchange, path) };
      }
      throw new WarmboxError('NOT_FOUND', `No operation takes ${method} at this path. /openapi.json lists them all.`);
    }
    const [target, indexes] = match;
    for (const [name, index] of Object.entries(indexes)) {
      exchange.params[name] = unescapeSegment(decodeURIComponent(values?.[Number(index)] ?? ''));
    }
    return target;
  }

  return async (exchange) => {
    const { method = 'GET', url = '/' } = exchange.request;
    const [path = ''] = url.split('?', 1);
    origins.checkHost(exchange);
    // A signed link carries its own right, wherever it is used from.
    if (!path.startsWith('/v1/links/')) origins.checkOrigin(exchange);
    if (method === 'OPTIONS') return void exchange.response.writeHead(204).end();
    checkEscapes(url);
    const target = find(exchange, method === 'HEAD' ? 'GET' : method, path);
    exchange.operation = target.name;
    await gate.admit(exchange, target.access);
    await target.run(exchange);
  };
}
