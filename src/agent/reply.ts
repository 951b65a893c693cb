import type { Chat, SendOptions } from '../api/chat.js';
import type { MessagePart } from '../api/results/message.js';
import type { ToolResult } from './tools/define-tool.js';
import { callTool } from './tools/index.js';
import { truncate, withNotes } from './truncate.js';

// Listeners cannot hold a command back, so one that floods must not flood them. Its result has the end.
const MAX_STREAMED_CHARACTERS = 256 * 1024;

export type ToolCall = { callId: string; tool: string; input: unknown };

/** A reply as it grows. `parts` can be stored at any moment. */
export type Reply = {
  parts: MessagePart[];
  say(text: string): void;
  runTool(call: ToolCall): Promise<ToolResult>;
};

export function startReply(chat: Chat, { signal, onEvent }: SendOptions): Reply {
  const parts: MessagePart[] = [];
  return {
    parts,
    say(text) {
      if (text === '') return;
      const last = parts.at(-1);
      if (last?.type === 'text') last.text += text;
      else parts.push({ type: 'text', text });
      onEvent?.({ type: 'text', text });
    },
    async runTool(call) {
      const { callId } = call;
      let streamed = '';
      const onOutput = (text: string): void => {
        if (streamed.length > MAX_STREAMED_CHARACTERS) return;
        streamed += text;
        onEvent?.({ type: 'tool-output', callId, text });
      };
      const record = (result: ToolResult): ToolResult => {
        parts.push({ type: 'tool', ...call, ...result });
        onEvent?.({ type: 'tool-result', callId, ...result });
        return result;
      };

      onEvent?.({ type: 'tool-call', ...call });
      const result = await callTool(call.tool, call.input, { chat, signal, onOutput }).catch((error: unknown) => {
        record({ output: withNotes(truncate(streamed, 'tail').text, 'Cancelled'), isError: true });
        throw error;
      });
      return record(result);
    },
  };
}
