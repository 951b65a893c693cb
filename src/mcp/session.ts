import { randomUUID } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { Server } from '@modelcontextprotocol/sdk/server/index.js';
import {
  CallToolRequestSchema,
  type CallToolResult,
  ListToolsRequestSchema,
  type RequestId,
  type Tool,
} from '@modelcontextprotocol/sdk/types.js';
import { callTool, modelTools } from '../agent/tools/index.js';
import { shell } from '../agent/tools/shell.js';
import type { Chat } from '../api/chat.js';
import { messageOf } from '../api/errors.js';
import type { Warmbox } from '../api/warmbox.js';
import { packageVersion } from '../package-files.js';
import { type Briefing, createBriefing } from './briefing.js';

// Clients give up on a server that is slow to start, some after ten seconds.
const SETUP_WAIT_MS = 5000;
const PROGRESS_MS = 5000;

export type McpTarget = { app: string; chat?: string };

export type SessionOptions = { setupWaitMs?: number; onCancelled?: (id: RequestId) => void };

export type McpSession = { server: Server; isBusy(): boolean; close(): Promise<void> };

function listTools(briefing: Briefing): Tool[] {
  return modelTools.map(({ name, description, readOnly, parameters }) => ({
    name,
    // Many clients never show a server's instructions to their model, but all show this.
    description: name === shell.name ? `${description}\n\n${briefing.current()}` : description,
    inputSchema: parameters(),
    annotations: { readOnlyHint: readOnly },
  }));
}

/** MCP has no turns, so each call is one. */
async function runTurn(
  chat: Chat,
  briefing: Briefing,
  call: { name: string; arguments?: unknown },
  signal: AbortSignal,
): Promise<CallToolResult> {
  try {
    const report = await chat.prepare({ signal });
    const { output, isError } = await callTool(call.name, call.arguments, { chat, signal });
    const news = briefing.news(report);
    return { content: (news ? [output, news] : [output]).map((text) => ({ type: 'text', text })), isError };
  } catch (error) {
    return { content: [{ type: 'text', text: messageOf(error) }], isError: true };
  }
}

/** One client's server, not yet connected. Rejects if the chat cannot be prepared, as for an unknown app. */
export async function openSession(box: Warmbox, target: McpTarget, options: SessionOptions = {}): Promise<McpSession> {
  const chat = box.chat(target.app, target.chat ?? `mcp-${randomUUID()}`);
  const briefing = createBriefing();
  const closing = new AbortController();
  const firstTurn = chat.prepare({ signal: closing.signal });
  let used = false;
  let running = 0;

  const release = async (): Promise<void> => {
    closing.abort();
    await Promise.allSettled([firstTurn]);
    // Clients connect at every launch, mostly to do nothing. A chat that cannot be removed only sleeps.
    if (target.chat === undefined && !used) await Promise.allSettled([chat.remove()]);
  };

  try {
    const report = await Promise.race([firstTurn, sleep(options.setupWaitMs ?? SETUP_WAIT_MS, null, { ref: false })]);
    if (report) briefing.news(report);
    // If it fails, so will the first call's turn, which says why.
    else firstTurn.then(briefing.missed, () => {});
  } catch (error) {
    await release();
    throw error;
  }

  const server = new Server(
    { name: 'warmbox', version: packageVersion() },
    { capabilities: { tools: {} }, instructions: briefing.current() },
  );
  server.setRequestHandler(ListToolsRequestSchema, () => ({ tools: listTools(briefing) }));
  server.setRequestHandler(CallToolRequestSchema, async ({ params }, { signal, requestId, sendNotification }) => {
    const progressToken = params._meta?.progressToken;
    let progress = 0;
    // Progress lets a client wait past its own timeout for a long setup or command.
    const ticker = setInterval(() => {
      if (progressToken === undefined) return;
      const notice = { progressToken, progress: ++progress };
      sendNotification({ method: 'notifications/progress', params: notice }).catch(() => clearInterval(ticker));
    }, PROGRESS_MS);
    used = true;
    running++;
    try {
      return await runTurn(chat, briefing, params, signal);
    } finally {
      running--;
      clearInterval(ticker);
      if (signal.aborted) options.onCancelled?.(requestId);
    }
  });

  return {
    server,
    isBusy: () => running > 0,
    async close() {
      await server.close();
      await release();
    },
  };
}
