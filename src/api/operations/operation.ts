import * as z from 'zod';
import { errorCodes } from '../errors.js';

export type Operation = {
  summary: string;
  /** Who may call it. By default an admin's key may, and on a chat's routes so may the key of that chat's app. */
  access?: 'anyone' | 'any key';
  /** The JSON body; or the query, for GET, DELETE and an upload. */
  input: z.ZodObject;
  /** What an error calls the input, as the library does. */
  what?: string;
  /** The body is raw bytes. */
  upload?: true;
  /** The input holds `wireContentSchema` fields, which may be streamed after it. */
  parts?: true;
  /** Sent before the result to a caller that accepts server-sent events. */
  events?: z.ZodType;
  /** JSON, or else nothing, a download or a WebSocket. */
  result: z.ZodType | 'nothing' | 'bytes' | 'socket';
};

export const noInput = z.object({});

export const wireContentSchema = z.union([
  z.string(),
  z.strictObject({ base64: z.base64() }),
  z.strictObject({ part: z.int().min(0).max(10_000) }).describe('The nth stream after the JSON, in a body of parts.'),
]);
export type WireContent = z.infer<typeof wireContentSchema>;

export const outputEventSchema = z.object({
  type: z.literal('output'),
  stream: z.enum(['stdout', 'stderr']),
  text: z.string().optional(),
  base64: z.string().optional().describe('In place of `text`, for bytes that are not UTF-8.'),
});

export const errorReplySchema = z.object({ error: z.object({ code: z.enum(errorCodes), message: z.string() }) });
