import type { ModelMessage } from 'ai';
import type { Message, MessagePart } from '../api/results/message.js';
import type { ToolCall } from './reply.js';
import type { ToolResult } from './tools/define-tool.js';
import { truncate, withNotes } from './truncate.js';

/** About 16,000 tokens, which leaves a small model room for the turn itself. */
export const MAX_EARLIER_CHARACTERS = 64 * 1024;
const TEXT_BYTES = 16 * 1024;
// Room for a SKILL.md of ordinary size, which the model would otherwise read again on every turn.
const TOOL_BYTES = 8 * 1024;

export function toolMessage({ callId, tool }: ToolCall, { output, isError }: ToolResult): ModelMessage {
  const result = { type: isError ? 'error-text' : 'text', value: output } as const;
  return { role: 'tool', content: [{ type: 'tool-result', toolCallId: callId, toolName: tool, output: result }] };
}

function textOf(part: MessagePart): string {
  if (part.type === 'file') return `[Attached: ${part.path}]`;
  if (part.type === 'error') return `[The reply stopped here: ${part.text}]`;
  return part.type === 'text' ? part.text : '';
}

function userText({ parts }: Message): string {
  return parts.map(textOf).filter(Boolean).join('\n');
}

function shorten(text: string, bytes: number): string {
  if (Buffer.byteLength(text) <= bytes) return text;
  const [head, tail] = [truncate(text, 'head', { bytes: bytes / 2 }), truncate(text, 'tail', { bytes: bytes / 2 })];
  return `${withNotes(head.text, 'The middle is left out')}\n${tail.text}`;
}

/** Runs of messages that endpoints accept only whole: a call must come with its result. */
function piecesOf(message: Message): ModelMessage[][] {
  if (message.role === 'user') return [[{ role: 'user', content: shorten(userText(message), TEXT_BYTES) }]];
  return message.parts.map((part): ModelMessage[] => {
    if (part.type !== 'tool') {
      return [{ role: 'assistant', content: [{ type: 'text', text: shorten(textOf(part), TEXT_BYTES) }] }];
    }
    const json = JSON.stringify(part.input ?? {}, (_, value) =>
      typeof value === 'string' ? shorten(value, TOOL_BYTES) : value,
    );
    const input = json.startsWith('{') ? JSON.parse(json) : {};
    return [
      { role: 'assistant', content: [{ type: 'tool-call', toolCallId: part.callId, toolName: part.tool, input }] },
      toolMessage(part, { ...part, output: shorten(part.output, TOOL_BYTES) }),
    ];
  });
}

/** Many chat templates refuse two messages in a row from one role. */
function alternating(messages: ModelMessage[]): ModelMessage[] {
  const joined: ModelMessage[] = [];
  for (const message of messages) {
    const last = joined.at(-1);
    if (last?.role === 'user' && message.role === 'user') last.content = `${last.content}\n\n${message.content}`;
    else if (last?.role === 'assistant' && message.role === 'assistant') {
      if (Array.isArray(last.content) && Array.isArray(message.content)) last.content.push(...message.content);
    } else joined.push(message);
  }
  return joined;
}

/** The new message in full, after as much of the conversation's end as fits. */
export function modelMessages(earlier: Message[], asked: Message): ModelMessage[] {
  const kept: ModelMessage[] = [{ role: 'user', content: userText(asked) }];
  let room = MAX_EARLIER_CHARACTERS;
  for (const piece of earlier.flatMap(piecesOf).reverse()) {
    room -= JSON.stringify(piece).length;
    if (room < 0) break;
    kept.unshift(...piece);
  }
  if (room < 0 || kept[0]?.role !== 'user') kept.unshift({ role: 'user', content: '[Earlier messages are left out]' });
  return alternating(kept);
}
