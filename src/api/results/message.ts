import * as z from 'zod';
import { setupEventSchema, turnReportSchema } from './turn.js';

const toolCallShape = { callId: z.string(), tool: z.string(), input: z.unknown() };
const toolResultShape = { callId: z.string(), output: z.string(), isError: z.boolean() };

export const messagePartSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('file'), path: z.string() }),
  z.object({ type: z.literal('tool'), ...toolCallShape, ...toolResultShape }),
  // Why a reply stops short: it was cancelled, or the model failed.
  z.object({ type: z.literal('error'), text: z.string() }),
]);
export type MessagePart = z.infer<typeof messagePartSchema>;

export const messageSchema = z.object({
  id: z.string(),
  /** The id of its turn's report in `history()`. */
  turnId: z.string(),
  at: z.number(),
  role: z.enum(['user', 'assistant']),
  parts: z.array(messagePartSchema),
});
export type Message = z.infer<typeof messageSchema>;

export const sendEventSchema = z.discriminatedUnion('type', [
  ...setupEventSchema.options,
  z.object({ type: z.literal('prepared'), report: turnReportSchema }),
  z.object({ type: z.literal('text'), text: z.string() }),
  z.object({ type: z.literal('tool-call'), ...toolCallShape }),
  z.object({ type: z.literal('tool-output'), callId: z.string(), text: z.string() }),
  z.object({ type: z.literal('tool-result'), ...toolResultShape }),
]);
export type SendEvent = z.infer<typeof sendEventSchema>;

export const sendResultSchema = z.object({ text: z.string(), reply: messageSchema, report: turnReportSchema });
export type SendResult = z.infer<typeof sendResultSchema>;
