import * as z from 'zod';
import type { Content } from './chat.js';
import { acceptContent } from './content.js';
import { limit } from './parse-input.js';

/** The app of chats that carry their own settings, as `warmbox run` makes without `--app`. */
export const AD_HOC_APP = '_run';

export const MAX_STARTUP_SCRIPT_BYTES = 256 * 1024;
export const MAX_COMMAND_BYTES = 1024 * 1024;
export const MAX_BINDINGS = 200;
export const MAX_SETUP_TIMEOUT_SECONDS = 600;
export const DEFAULT_SETUP_TIMEOUT_SECONDS = 30;
// Linux refuses to start a program with one variable past 128 KiB.
const MAX_VARIABLE_BYTES = 100 * 1024;
const MAX_VARIABLES_BYTES = 256 * 1024;

function fitsIn(text: string, bytes: number): boolean {
  return text.length * 3 <= bytes || (text.length <= bytes && new TextEncoder().encode(text).length <= bytes);
}

// Neither a program's arguments nor PostgreSQL can hold a NUL, and UTF-8 cannot hold half a surrogate pair.
export const plainText = z
  .string()
  .refine((text) => !/[\0\p{Cs}]/u.test(text), 'must be text with no NUL character; save it as UTF-8');

function textUpTo(bytes: number, cure: string): z.ZodString {
  return plainText.refine((text) => fitsIn(text, bytes), limit(`is over the limit of ${bytes / 1024} KiB. ${cure}`));
}

// Patterns with Unicode classes stand in functions: each takes a millisecond to build, and most commands need none.
export const appIdSchema = z
  .string()
  .refine(
    (id) => /^[\p{L}\p{N}][\p{L}\p{N}._-]{0,127}$/u.test(id),
    'must be 1 to 128 letters, digits, ".", "_" or "-", from a letter or digit',
  );
export const chatIdSchema = plainText
  .min(1, 'must not be empty')
  .refine((id) => id.length <= 512 && [...id].length <= 256, 'must be at most 256 characters');
export const versionIdSchema = z.string().regex(/^[0-9a-f]{24}$/, 'must be 24 hex digits');
export const skillNameSchema = plainText
  .min(1, 'must not be empty')
  .max(80)
  .refine((name) => !/[/@\p{Cc}]|^\.\.?$/u.test(name), 'must hold no "/", "@" or control character');
export const pathSchema = plainText.min(1, 'must not be empty').max(4096);
export const commandSchema = textUpTo(MAX_COMMAND_BYTES, 'Write it to a file and run that.');
export const portSchema = z.int().min(1).max(65535);

export const variablesSchema = z
  .record(
    z.string().regex(/^[A-Za-z_][A-Za-z0-9_]*$/, 'is not a variable name; use letters, digits and "_"'),
    textUpTo(MAX_VARIABLE_BYTES, 'Put it in a file.'),
  )
  .refine(
    (variables) => JSON.stringify(variables).length <= MAX_VARIABLES_BYTES,
    limit('is over the limit of 256 KiB in all. Put large values in files.'),
  );

const allowedHostSchema = z
  .string()
  .max(300)
  .refine(
    (host) =>
      host.length <= 300 &&
      /^(?:(?:\*\.)?[\p{L}\p{N}_-]+(?:\.[\p{L}\p{N}_-]+)*\.?|\[[0-9a-fA-F:.]+\])(?::\d{1,5})?$/u.test(host),
    'must be a host such as api.example.com, *.example.org or 10.0.0.5:5432, with no scheme or path',
  )
  .refine(
    (host) => portSchema.safeParse(Number(/:(\d+)$/.exec(host)?.[1] ?? 1)).success,
    'has a port outside 1 to 65535',
  );

export const networkSchema = z.union(
  [z.enum(['public', 'none']), z.strictObject({ allow: z.array(allowedHostSchema).max(500) })],
  {
    error: "must be 'public', 'none' or { allow: ['api.example.com', '*.example.org', '10.0.0.5:5432'] }",
  },
);
export type NetworkPolicy = z.infer<typeof networkSchema>;

export const limitsSchema = z.strictObject({
  memoryMb: z.int().min(64).max(1_048_576).default(2048),
  cpus: z.number().min(0.01).max(256).default(1),
  processes: z.int().min(32).max(1_000_000).default(512),
  diskMb: z.int().min(16).max(16_777_216).default(5120),
  commandSeconds: z.int().min(1).max(86_400).default(120),
  outputKb: z.int().min(1).max(65_536).default(1024),
});
export type Limits = z.output<typeof limitsSchema>;

export const setupTimeoutSchema = z.int().min(1).max(MAX_SETUP_TIMEOUT_SECONDS);

export const appSettingsSchema = z.strictObject({
  startupScript: textUpTo(MAX_STARTUP_SCRIPT_BYTES, "Move the rest into a skill's entrypoint.sh.").default(''),
  skills: z
    .array(plainText.regex(/^[^/@]+(?:@[0-9a-f]{24})?$/, 'must be "name" or "name@versionId"'))
    .refine(
      (skills) => skills.length <= MAX_BINDINGS,
      limit(`is over the limit of ${MAX_BINDINGS} bindings. Bundle some.`),
    )
    .default([]),
  env: variablesSchema.default({}),
  /** Omitted: the saved secrets stay. Given: they replace the saved ones, and `null` keeps that one's saved value. */
  secrets: z.record(z.string(), z.string().nullable()).optional(),
  network: networkSchema.default('public'),
  limits: limitsSchema.prefault({}),
  image: plainText.min(1).max(500).optional(),
  setupTimeoutSeconds: setupTimeoutSchema.optional(),
  spares: z.int().min(0).max(100).optional(),
  snapshot: z.boolean().default(false),
  /** The model's system prompt in `chat.send`. */
  instructions: textUpTo(256 * 1024, 'Move the rest into a skill.').optional(),
});
export type AppSettingsInput = z.input<typeof appSettingsSchema>;
export type ParsedAppSettings = z.output<typeof appSettingsSchema>;
export type AppSettings = Omit<ParsedAppSettings, 'secrets'>;

export const appInputSchema = appSettingsSchema.extend({ id: appIdSchema });
export type AppInput = z.input<typeof appInputSchema>;

export const turnSettingsSchema = z.object({
  env: variablesSchema.optional(),
  secrets: variablesSchema.optional(),
  rerun: z.enum(['failed', 'all']).optional(),
});

export const commandSettingsSchema = z.object({
  cwd: pathSchema.optional(),
  env: variablesSchema.optional(),
  timeoutMs: z.int().min(1).max(2_000_000_000).optional(),
});

export const terminalSizeSchema = z.object({
  cols: z.int().min(1).max(1000).default(80),
  rows: z.int().min(1).max(1000).default(24),
});

export const pageSizeSchema = z.int().min(1).max(1000);

/** A list in name order: `after` is the last name of the page before. With no `limit`, all of it. */
export const namePageSchema = z.object({ after: plainText.optional(), limit: pageSizeSchema.optional() });
export type NamePage = z.input<typeof namePageSchema>;

/** The newest `limit` entries, oldest first: `before` is the first id of the page after. */
export const timePageSchema = z.object({ before: plainText.optional(), limit: pageSizeSchema.default(100) });
export type TimePage = z.input<typeof timePageSchema>;

export const chatQuerySchema = z.object({
  app: plainText.optional(),
  idPrefix: plainText.optional(),
  cursor: plainText.optional(),
  limit: pageSizeSchema.default(100),
});
export type ChatQuery = z.input<typeof chatQuerySchema>;

export const listFilesSchema = z.object({
  recursive: z.boolean().default(false),
  /** A Date, or milliseconds since 1970. */
  modifiedSince: z.union([z.date().transform((date) => date.getTime()), z.number()]).optional(),
});
export type ListFilesOptions = z.input<typeof listFilesSchema>;

export const linkSettingsSchema = z.object({ expiresInSeconds: z.int().min(1).max(604_800).default(3600) });
export type LinkOptions = z.input<typeof linkSettingsSchema>;

export const signalSchema = z.enum(['SIGTERM', 'SIGKILL', 'SIGINT', 'SIGHUP', 'SIGQUIT', 'SIGUSR1', 'SIGUSR2']);
export type Signal = z.infer<typeof signalSchema>;

export const keyInputSchema = z.strictObject({
  name: plainText.max(200).optional(),
  /** Limits the key to this app's chats. Without it the key is an admin's. */
  app: appIdSchema.optional(),
});
export type KeyInput = z.input<typeof keyInputSchema>;

export const contentSchema = z.custom<Content>(acceptContent, 'must be text, bytes, a Blob or a stream');

/** Browsers and other programs often send a whole path as a file's name. Only its last part counts. */
export const attachmentNameSchema = plainText
  .transform((name) => name.split(/[/\\]/).at(-1) ?? '')
  .refine((name) => !/^\.{0,2}$/.test(name) && fitsIn(name, 240), 'must be a file name of 1 to 240 bytes');

export const attachmentsSchema = z
  .array(z.object({ name: attachmentNameSchema, data: contentSchema }))
  .refine((files) => files.length <= 1000, limit('are over the limit of 1000 files a turn. Send an archive.'));
