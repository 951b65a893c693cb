import * as z from 'zod';

export const startKindSchema = z.enum(['warm', 'wake', 'spare', 'snapshot', 'cold']);
export type StartKind = z.infer<typeof startKindSchema>;

export const stepIdentitySchema = z.object({
  kind: z.enum(['startup', 'skill']),
  skill: z.string().optional(),
  /** `sha256:…` for the startup script, else the versionId. */
  key: z.string(),
  reason: z.string(),
});

export const stepReportSchema = stepIdentitySchema.extend({
  status: z.enum(['ran', 'skipped', 'restored', 'failed', 'timeout', 'deferred']),
  exitCode: z.number().optional(),
  durationMs: z.number(),
  log: z.string(),
  truncated: z.boolean(),
});
export type StepReport = z.infer<typeof stepReportSchema>;

export const turnReportSchema = z.object({
  id: z.string(),
  /** When the turn began, in milliseconds since 1970, like every other time. */
  at: z.number(),
  start: startKindSchema,
  durationMs: z.number(),
  /** What the steps that this turn did not wait for took when they ran. */
  savedMs: z.number(),
  warnings: z.array(z.string()),
  files: z.array(z.string()),
  skills: z.array(z.object({ name: z.string(), description: z.string(), versionId: z.string(), location: z.string() })),
  steps: z.array(stepReportSchema),
});
export type TurnReport = z.infer<typeof turnReportSchema>;

export const setupEventSchema = z.discriminatedUnion('type', [
  z.object({ type: z.literal('sandbox'), start: startKindSchema }),
  z.object({ type: z.literal('deploy'), skill: z.string(), versionId: z.string() }),
  z.object({ type: z.literal('step-start'), step: stepIdentitySchema }),
  // A step that floods its log has parts of it left out here.
  z.object({ type: z.literal('step-log'), key: z.string(), text: z.string() }),
  // Every step ends with this event; one that does not run has no other.
  z.object({ type: z.literal('step-end'), step: stepReportSchema }),
]);
export type SetupEvent = z.infer<typeof setupEventSchema>;
