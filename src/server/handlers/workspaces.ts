import { isUtf8 } from 'node:buffer';
import { posix } from 'node:path';
import { getMimeType } from 'hono/utils/mime';
import type { Files, Output, Workspace } from '../../api/chat.js';
import type { EventOf } from '../../api/operations/index.js';
import type { EmbeddedWarmbox } from '../../warmbox/embedded.js';
import type { ChatOf } from '../chat-handles.js';
import type { Exchange } from '../exchange.js';
import type { Gate } from '../gate.js';
import { downloadHeaders, sendStream } from '../replies.js';
import type { Call, HandlersOf } from '../run-operation.js';
import { serveTerminal } from '../terminals.js';

function eventOf(output: Output): EventOf<'workspace.exec'> {
  const { stream, data } = output;
  if (isUtf8(data)) return { type: 'output', stream, text: output.text };
  return { type: 'output', stream, base64: Buffer.from(data).toString('base64') };
}

async function sendFile({ response, signal }: Exchange, files: Files, path: string, type?: string): Promise<void> {
  const body = await files.stream(path, { signal });
  response.writeHead(200, downloadHeaders(posix.basename(path), type));
  await sendStream(response, body);
}

/** A link to a chart must work in an `<img>`. These formats hold no script; SVG can. */
function pictureType(path: string): string | undefined {
  return /\.(png|jpe?g|gif|webp)$/i.test(path) ? getMimeType(path.toLowerCase()) : undefined;
}

export function workspaceHandlers(
  box: EmbeddedWarmbox,
  gate: Gate,
  handleOf: ChatOf,
): HandlersOf<'workspace' | 'files' | 'links'> {
  const workspaceOf = ({ exchange }: Call): Workspace | Promise<Workspace> =>
    'skill' in exchange.params ? box.skills.edit(exchange.param('skill')) : handleOf(exchange);
  const filesOf = async (call: Call): Promise<Files> => (await workspaceOf(call)).files;

  return {
    async 'workspace.exec'({ command, stdin, cwd, env, timeoutMs }, call) {
      const { onEvent, content, exchange } = call;
      return (await workspaceOf(call)).exec(command, {
        cwd,
        env,
        timeoutMs,
        stdin: stdin === undefined ? undefined : content(stdin),
        onOutput: onEvent && ((output) => onEvent(eventOf(output))),
        signal: exchange.connectionSignal,
      });
    },
    'workspace.terminal': (size, call) =>
      serveTerminal(call.exchange, gate, async () => (await workspaceOf(call)).terminal(size)),
    'files.read': async ({ path }, call) => sendFile(call.exchange, await filesOf(call), path),
    'files.write': async ({ path }, call) =>
      (await filesOf(call)).write(path, call.upload(), { signal: call.exchange.signal }),
    'files.remove': async ({ path }, call) => (await filesOf(call)).remove(path),
    'files.list': async ({ path, ...options }, call) => (await filesOf(call)).list(path, options),
    'files.url': async ({ path, ...options }, call) => ({ url: await (await filesOf(call)).url(path, options) }),
    async 'links.open'(_, { exchange }) {
      const { files, path } = await box.hosting.openLink(exchange.param('token'));
      await sendFile(exchange, files, path, pictureType(path));
    },
  };
}
