import * as z from 'zod';
import { stepReportSchema } from './turn.js';

/** One `SKILL.md` of a package. `path` is the file's own, from the package's root. */
export const skillEntrySchema = z.object({ name: z.string(), description: z.string(), path: z.string() });
export type SkillEntry = z.infer<typeof skillEntrySchema>;

export const versionSchema = z.object({
  name: z.string(),
  versionId: z.string(),
  current: z.boolean(),
  note: z.string(),
  createdAt: z.number(),
  fileCount: z.number(),
  bytes: z.number(),
  hasEntrypoint: z.boolean(),
  setupTimeoutSeconds: z.number().optional(),
  skills: z.array(skillEntrySchema),
  warnings: z.array(z.string()),
});
export type Version = z.infer<typeof versionSchema>;

export const skillSchema = z.object({
  name: z.string(),
  description: z.string(),
  /** The current version. */
  versionId: z.string(),
  hasEntrypoint: z.boolean(),
  versionCount: z.number(),
  updatedAt: z.number(),
  /** The saved apps that bind it. */
  apps: z.array(z.string()),
});
export type Skill = z.infer<typeof skillSchema>;

export const publishResultSchema = z.object({
  name: z.string(),
  versionId: z.string(),
  /** False when these very files had been published before. */
  created: z.boolean(),
  warnings: z.array(z.string()),
});
export type PublishResult = z.infer<typeof publishResultSchema>;

export const fileChangeSchema = z.object({
  path: z.string(),
  change: z.enum(['added', 'removed', 'changed']),
  /** A unified diff, or one line where none can be shown: a binary or large file, a link, an exec bit. */
  patch: z.string(),
});
export type FileChange = z.infer<typeof fileChangeSchema>;

export const checkReportSchema = z.object({
  name: z.string(),
  versionId: z.string(),
  /** False if a real turn would fail or time out; `problems` says why. */
  ok: z.boolean(),
  problems: z.array(z.string()),
  warnings: z.array(z.string()),
  /** The timeout that a real turn would give the entrypoint, and one that leaves it room. */
  timeoutSeconds: z.number(),
  neededTimeoutSeconds: z.number().optional(),
  firstRun: stepReportSchema.optional(),
  secondRun: stepReportSchema.optional(),
  leftRunning: z.array(z.string()),
});
export type CheckReport = z.infer<typeof checkReportSchema>;
