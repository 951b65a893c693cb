import * as z from 'zod';
import { appInputSchema } from '../inputs.js';
import { stepIdentitySchema, stepReportSchema } from './turn.js';

export const appSchema = z.object({
  ...appInputSchema.omit({ secrets: true }).shape,
  /** No interface returns a secret's value. */
  secretNames: z.array(z.string()),
  updatedAt: z.number(),
});
export type App = z.infer<typeof appSchema>;

/** `warnings` names each setting that the driver cannot honour. */
export const savedAppSchema = appSchema.extend({ warnings: z.array(z.string()) });
export type SavedApp = z.infer<typeof savedAppSchema>;

/** What saving would do to the next turn of a chat that is set up for the app as it is now. */
export const appPreviewSchema = z.object({
  steps: z.array(stepIdentitySchema.extend({ runs: z.boolean() })),
  warnings: z.array(z.string()),
});
export type AppPreview = z.infer<typeof appPreviewSchema>;

/** What a new chat of the app will cost, and why. */
export const appStatusSchema = z.object({
  start: z.enum(['spare', 'snapshot', 'cold']),
  reason: z.string(),
  /** The median of recent starts of that kind, if there were any. */
  expectedMs: z.number().optional(),
  spares: z.object({ ready: z.number(), wanted: z.number() }),
  snapshot: z.enum(['off', 'missing', 'building', 'ready', 'refused']),
  /** The steps of the latest setup made ahead of time, when one of them failed. */
  failedSteps: z.array(stepReportSchema),
});
export type AppStatus = z.infer<typeof appStatusSchema>;
