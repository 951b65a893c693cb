import * as z from 'zod';
import { namePageSchema, plainText, setupTimeoutSchema, variablesSchema } from '../inputs.js';
import {
  checkReportSchema,
  fileChangeSchema,
  publishResultSchema,
  skillSchema,
  versionSchema,
} from '../results/skill.js';
import { setupEventSchema } from '../results/turn.js';
import { skillTemplates } from '../warmbox.js';
import { noInput, type Operation, wireContentSchema } from './operation.js';

const archiveShape = {
  fileName: plainText.max(1000).default('skill.zip').describe("The archive's name, which names a bundle."),
  name: z.string().optional(),
  zipEncoding: z.string().optional(),
};

const checkShape = {
  env: variablesSchema.optional(),
  secrets: variablesSchema.optional(),
  setupTimeoutSeconds: setupTimeoutSchema.optional(),
};

export const skillOperations = {
  'skills.publish': {
    summary: 'Publish a zip, .skill or tar.gz archive',
    input: z.strictObject({ ...archiveShape, note: z.string().optional(), listed: z.boolean().optional() }),
    upload: true,
    result: publishResultSchema,
  },
  'skills.list': { summary: 'List skills by name', input: namePageSchema, what: 'page', result: z.array(skillSchema) },
  'skills.check': {
    summary: 'Validate an archive and run its entrypoint in a throwaway sandbox',
    input: z.strictObject({ ...archiveShape, ...checkShape, data: wireContentSchema }),
    parts: true,
    events: setupEventSchema,
    result: checkReportSchema,
  },
  'skills.create': {
    summary: 'Publish a new skill from a template',
    input: z.strictObject({ template: z.enum(skillTemplates).optional() }),
    result: publishResultSchema,
  },
  'skills.get': { summary: 'Show a skill', input: noInput, result: skillSchema },
  'skills.remove': { summary: 'Remove a skill with its versions', input: noInput, result: 'nothing' },
  'skills.versions': { summary: 'List versions, the newest first', input: noInput, result: z.array(versionSchema) },
  'skills.use': {
    summary: 'Make a version current',
    input: z.strictObject({ versionId: z.string() }),
    result: 'nothing',
  },
  'skills.diff': {
    summary: 'Compare two versions',
    input: z.strictObject({ a: z.string(), b: z.string() }),
    result: z.array(fileChangeSchema),
  },
  'skills.export': {
    summary: 'Download a version as a zip',
    input: z.strictObject({ versionId: z.string().optional(), layout: z.literal('fastgpt').optional() }),
    result: 'bytes',
  },
  'skills.edit': { summary: "Open a skill's draft", input: noInput, result: z.object({ name: z.string() }) },
  'draft.check': {
    summary: "Run the draft's entrypoint in a throwaway sandbox",
    input: z.strictObject(checkShape),
    events: setupEventSchema,
    result: checkReportSchema,
  },
  'draft.publish': {
    summary: 'Publish the draft',
    input: z.strictObject({ note: z.string().optional() }),
    result: publishResultSchema,
  },
  'draft.discard': { summary: 'Delete the draft and its sandbox', input: noInput, result: 'nothing' },
} satisfies Record<string, Operation>;
