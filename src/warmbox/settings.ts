import { homedir, totalmem } from 'node:os';
import { isAbsolute, join, resolve } from 'node:path';
import * as z from 'zod';
import type { OpenOptions } from '../api/options.js';
import { parseInput } from '../api/parse-input.js';

/** An option whose default is the variable `WARMBOX_<name>`. */
function option<Output>(name: string, schema: z.ZodType<Output>): z.ZodPrefault<z.ZodType<Output>> {
  return schema.prefault(() => process.env[`WARMBOX_${name}`] || undefined);
}

const text = z.string().min(1).optional();
const url = z.url({ protocol: /^https?$/ }).optional();
const seconds = z.coerce.number().positive();
const count = z.coerce.number().int();

function defaultDataDir(): string {
  const xdg = process.env.XDG_DATA_HOME;
  return join(xdg && isAbsolute(xdg) ? xdg : join(homedir(), '.local', 'share'), 'warmbox');
}

const settingsSchema = z.strictObject({
  dataDir: option('DATA_DIR', text).transform((folder) => resolve(folder ?? defaultDataDir())),
  databaseUrl: option(
    'DATABASE_URL',
    z
      .string()
      .regex(/^postgres(ql)?:\/\//, 'must start with postgres://')
      .optional(),
  ),
  secretKey: option('SECRET_KEY', z.string().min(16, 'must be at least 16 characters').optional()),
  driver: option(
    'DRIVER',
    z.enum(['local', 'docker', 'kubernetes']).default(process.platform === 'linux' ? 'local' : 'docker'),
  ),
  docker: z
    .strictObject({
      host: option('DOCKER_HOST', text),
      runtime: option('DOCKER_RUNTIME', text),
      image: option('IMAGE', text),
      runtimeImage: option('RUNTIME_IMAGE', text),
    })
    .prefault({}),
  kubernetes: z
    .strictObject({
      kubeconfig: option('KUBECONFIG', text),
      namespace: option('KUBERNETES_NAMESPACE', text),
      runtimeClass: option('KUBERNETES_RUNTIME_CLASS', text),
      storageClass: option('KUBERNETES_STORAGE_CLASS', text),
      image: option('IMAGE', text),
      runtimeImage: option('RUNTIME_IMAGE', text),
    })
    .prefault({}),
  mirrors: z
    .strictObject({ npm: option('NPM_MIRROR', url), pypi: option('PYPI_MIRROR', url), apt: option('APT_MIRROR', url) })
    .prefault({}),
  model: z
    .strictObject({
      url: option('MODEL_URL', url),
      name: option('MODEL', text),
      apiKey: option('MODEL_API_KEY', text),
      maxSteps: option('MODEL_MAX_STEPS', count.min(1).optional()),
    })
    .refine(({ url, name }) => !url === !name, 'needs both a URL (WARMBOX_MODEL_URL) and a name (WARMBOX_MODEL)')
    .transform(({ url, name, ...rest }) => (url && name ? { url, name, ...rest } : undefined))
    .prefault({}),
  spares: option('SPARES', count.min(0).max(100).default(0)),
  maxAwake: option(
    'MAX_AWAKE',
    count.min(1).default(() => Math.ceil(totalmem() / 2 ** 26)),
  ),
  idleSleepSeconds: option('IDLE_SLEEP_SECONDS', seconds.max(2_000_000).default(600)),
  reclaimAfterSeconds: option('RECLAIM_AFTER_SECONDS', seconds.default(7 * 86_400)),
  busyWaitSeconds: option('BUSY_WAIT_SECONDS', seconds.default(30)),
  packageLimits: z
    .strictObject({
      bytes: option('PACKAGE_BYTES', count.min(1).default(512 * 2 ** 20)),
      files: option('PACKAGE_FILES', count.min(1).default(50_000)),
    })
    .prefault({}),
  onBackgroundError: z
    .custom<(error: Error) => void>((value) => typeof value === 'function')
    .default(() => (error: Error) => process.emitWarning(error)),
});

export type Settings = z.output<typeof settingsSchema>;

export function resolveSettings(options: OpenOptions = {}): Settings {
  return parseInput(settingsSchema, options, 'options');
}
