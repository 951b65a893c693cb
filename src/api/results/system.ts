import * as z from 'zod';
import { startKindSchema, stepReportSchema } from './turn.js';

export const infoSchema = z.object({
  version: z.string(),
  driver: z.string(),
  /** The model that `chat.send` uses, if one is configured. */
  model: z.string().optional(),
});
export type Info = z.infer<typeof infoSchema>;

export const overviewSchema = z.object({
  sandboxes: z.object({ awake: z.number(), asleep: z.number(), spare: z.number() }),
  turns: z.number(),
  savedMs: z.number(),
  /** The latest 100 starts of each kind, oldest first. */
  starts: z.array(z.object({ at: z.number(), start: startKindSchema, durationMs: z.number() })),
  /** Steps that did not succeed on their chat's latest turn: the newest 100, each with the turn that has its log. */
  failingSteps: z.array(
    z.object({ app: z.string(), chat: z.string(), turnId: z.string(), at: z.number(), step: stepReportSchema }),
  ),
});
export type Overview = z.infer<typeof overviewSchema>;

/** How many of each were removed, and how many idle chats were reclaimed. */
export const gcReportSchema = z.object({
  sandboxes: z.number(),
  snapshots: z.number(),
  versions: z.number(),
  reclaimed: z.number(),
});
export type GcReport = z.infer<typeof gcReportSchema>;

export const apiKeySchema = z.object({
  id: z.string(),
  name: z.string(),
  app: z.string().optional(),
  createdAt: z.number(),
  revokedAt: z.number().optional(),
});
export type ApiKey = z.infer<typeof apiKeySchema>;
