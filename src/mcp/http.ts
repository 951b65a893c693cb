import { randomUUID } from 'node:crypto';
import { readRequestBody } from '@modelcontextprotocol/sdk/server/requestBody.js';
import { WebStandardStreamableHTTPServerTransport } from '@modelcontextprotocol/sdk/server/webStandardStreamableHttp.js';
import { isInitializeRequest } from '@modelcontextprotocol/sdk/types.js';
import type { Warmbox } from '../api/warmbox.js';
import { type McpSession, type McpTarget, openSession } from './session.js';

const MAX_INITIALIZE_BYTES = 256 * 1024;
const DEFAULT_LIMITS = { sessions: 1000, sessionsPerKey: 100, idleMs: 24 * 3600_000 };

export type HttpTarget = McpTarget & { keyId: string };

export type McpEndpoint = { handle(request: Request, target: HttpTarget): Promise<Response>; close(): Promise<void> };

type Entry = {
  target: HttpTarget;
  transport: WebStandardStreamableHTTPServerTransport;
  opening: Promise<McpSession>;
  session?: McpSession;
  idleTimer: NodeJS.Timeout;
};

function refusal(status: number, message: string, headers?: HeadersInit): Response {
  return Response.json({ jsonrpc: '2.0', id: null, error: { code: -32000, message } }, { status, headers });
}

async function initializeRequestOf(request: Request): Promise<unknown> {
  try {
    const body = await readRequestBody(request, MAX_INITIALIZE_BYTES);
    const message: unknown = body.tooLarge ? undefined : JSON.parse(body.text);
    return isInitializeRequest(message) ? message : undefined;
  } catch {
    return undefined;
  }
}

function isIdle({ session }: Entry): boolean {
  return session !== undefined && !session.isBusy();
}

/** MCP over Streamable HTTP, for callers that have been authenticated. `handle` rejects if a chat cannot be prepared. */
export function createMcpEndpoint(box: Warmbox, settings: Partial<typeof DEFAULT_LIMITS> = {}): McpEndpoint {
  const limits = { ...DEFAULT_LIMITS, ...settings };
  // The least recently used first.
  const entries = new Map<string, Entry>();
  const ending = new Set<Promise<unknown>>();
  let closed = false;

  async function end(id: string): Promise<void> {
    const entry = entries.get(id);
    if (!entry) return;
    entries.delete(id);
    clearTimeout(entry.idleTimer);
    const ended = Promise.allSettled([entry.opening.then((session) => session.close())]);
    ending.add(ended);
    await ended;
    ending.delete(ended);
  }

  /** Few clients end their sessions, so an idle one gives way: the key's own, where it has used up its share. */
  function makeRoom(keyId: string): boolean {
    const own = [...entries].filter(([, { target }]) => target.keyId === keyId);
    if (own.length < limits.sessionsPerKey && entries.size < limits.sessions) return true;
    const [id] = (own.length < limits.sessionsPerKey ? [...entries] : own).find(([, entry]) => isIdle(entry)) ?? [];
    if (id) void end(id);
    return id !== undefined;
  }

  async function begin(request: Request, target: HttpTarget): Promise<Response> {
    const parsedBody = await initializeRequestOf(request);
    if (!parsedBody) return refusal(400, 'There is no Mcp-Session-Id header. Send an initialize request first.');
    if (closed) return refusal(503, 'The server is shutting down.');
    if (!makeRoom(target.keyId)) return refusal(429, 'Too many sessions are busy. Try again.', { 'retry-after': '5' });

    const id = randomUUID();
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: () => id,
      onsessionclosed: end,
    });
    const entry: Entry = {
      target,
      transport,
      // A cancelled call gets no answer, so nothing else would end its response.
      opening: openSession(box, target, { onCancelled: (requestId) => transport.closeSSEStream(requestId) }),
      idleTimer: setTimeout(() => (isIdle(entry) ? end(id) : entry.idleTimer.refresh()), limits.idleMs).unref(),
    };
    entries.set(id, entry);
    try {
      const session = await entry.opening;
      await session.server.connect(transport);
      const response = await transport.handleRequest(request, { parsedBody });
      entry.session = session;
      return response;
    } finally {
      if (transport.sessionId === undefined) await end(id);
    }
  }

  return {
    async handle(request, target) {
      // The server says nothing unasked, so it offers no standing stream: one would outlive a revoked key.
      if (request.method !== 'POST' && request.method !== 'DELETE') {
        return refusal(405, 'Use POST or DELETE.', { allow: 'POST, DELETE' });
      }
      const id = request.headers.get('mcp-session-id');
      if (id === null) return begin(request, target);
      const entry = entries.get(id);
      if (
        entry?.target.keyId !== target.keyId ||
        entry.target.app !== target.app ||
        entry.target.chat !== target.chat
      ) {
        return refusal(404, 'That session has ended, or is not of this key and URL. Initialize a new one.');
      }
      entries.delete(id);
      entries.set(id, entry);
      entry.idleTimer.refresh();
      return entry.transport.handleRequest(request);
    },
    async close() {
      closed = true;
      await Promise.all([...ending, ...[...entries.keys()].map(end)]);
    },
  };
}
