import * as z from 'zod';

export const chatSummarySchema = z.object({
  app: z.string(),
  id: z.string(),
  /** `empty`: it has no sandbox, as after Clear Chat. */
  status: z.enum(['awake', 'asleep', 'reclaimed', 'empty']),
  createdAt: z.number(),
  lastUsedAt: z.number(),
});
export type ChatSummary = z.infer<typeof chatSummarySchema>;

/** The most recently used first. */
export const chatPageSchema = z.object({ items: z.array(chatSummarySchema), nextCursor: z.string().optional() });
export type ChatPage = z.infer<typeof chatPageSchema>;

export const execResultSchema = z.object({
  stdout: z.string(),
  stderr: z.string(),
  /** 128 plus the signal's number for a killed command, and 124 after a timeout. */
  exitCode: z.number(),
  timedOut: z.boolean(),
  /** Only the end of a long stream is kept. */
  truncated: z.boolean(),
  durationMs: z.number(),
  /** Why it ended, when it did not exit by itself: a timeout, a signal, a limit. */
  reason: z.string().optional(),
  /** Connections that the network policy refused while it ran. */
  warnings: z.array(z.string()),
});
export type ExecResult = z.infer<typeof execResultSchema>;

export const fileEntrySchema = z.object({
  name: z.string(),
  /** The listed path joined with the entry's, so that it can be passed to `read`. */
  path: z.string(),
  type: z.enum(['file', 'directory', 'link', 'other']),
  size: z.number(),
  modifiedAt: z.number(),
});
export type FileEntry = z.infer<typeof fileEntrySchema>;

export const processLogsSchema = z.object({
  /** stdout and stderr in order. */
  text: z.string(),
  /** Pass it as `from` to read on. */
  next: z.number(),
  /** Output between `from` and the start of `text` is no longer kept. */
  truncated: z.boolean(),
  running: z.boolean(),
});
export type ProcessLogs = z.infer<typeof processLogsSchema>;

export const stateFileSchema = z.looseObject({
  sandboxEntrypointHash: z.string().optional(),
  skillEntrypoints: z.array(z.string()),
});
export type StateFile = z.infer<typeof stateFileSchema>;
