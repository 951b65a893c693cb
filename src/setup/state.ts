import * as z from 'zod';
import type { Step } from '../apps/resolved-app.js';

export const MAX_PIECES = 256;

/** A value in pieces: text, a secret by its name, or the value that the variable had before. */
const valueSchema = z.union([
  z.string(),
  z
    .array(z.union([z.string(), z.object({ secret: z.string() }), z.object({ inherited: z.literal(true) })]))
    .max(MAX_PIECES),
]);
export type StoredValue = z.infer<typeof valueSchema>;

const variablesSchema = z.record(z.string().regex(/^[A-Za-z_]\w*$/), valueSchema);
export type StoredVariables = z.infer<typeof variablesSchema>;

const recordSchema = z.object({
  durationMs: z.number().min(0).max(1e9),
  variables: variablesSchema.optional(),
  onWake: valueSchema.optional(),
  leftRunning: z.array(z.string()).optional(),
});
export type StepRecord = z.infer<typeof recordSchema>;

const failureSchema = z.object({
  /** The app's fingerprint then: any change ends the back-off. */
  app: z.string(),
  slowInARow: z.int().min(0),
  at: z.number(),
  reason: z.string().max(500),
});
export type Failure = z.infer<typeof failureSchema>;

/** state.json. The first two keys are FastGPT's. */
const stateSchema = z.object({
  sandboxEntrypointHash: z.string().optional(),
  skillEntrypoints: z.array(z.string()).default([]),
  /** The versions that were bound and in place at the last turn, each with its skill's name. */
  deployed: z.record(z.string(), z.string()).optional(),
  linksHash: z.string().optional(),
  steps: z.record(z.string(), recordSchema).default({}),
  failures: z.record(z.string(), failureSchema).default({}),
  profile: variablesSchema.default({}),
});
export type SetupState = z.infer<typeof stateSchema>;

export const emptyState: SetupState = { skillEntrypoints: [], steps: {}, failures: {}, profile: {} };

/** Code in the sandbox can write anything there. Whatever is not a whole, valid state is none. */
export function parseState(text: string | null): SetupState | undefined {
  try {
    return text === null ? undefined : stateSchema.safeParse(JSON.parse(text.replace(/^\uFEFF/, ''))).data;
  } catch {
    return undefined;
  }
}

export function formatState({ sandboxEntrypointHash, skillEntrypoints, ...rest }: SetupState): string {
  return `${JSON.stringify({ sandboxEntrypointHash, skillEntrypoints, ...rest }, null, 2)}\n`;
}

export function isRecorded(state: SetupState, { kind, key }: Step): boolean {
  return kind === 'startup' ? state.sandboxEntrypointHash === key : state.skillEntrypoints.includes(key);
}

function only<Value>(record: Record<string, Value>, keep: (key: string) => boolean): Record<string, Value> {
  return Object.fromEntries(Object.entries(record).filter(([key]) => keep(key)));
}

/** The state less each key that `keep` refuses and all that is stored with it; the same object if that is none. */
export function keepKeys(state: SetupState, keep: (key: string) => boolean): SetupState {
  const { sandboxEntrypointHash: hash, skillEntrypoints, steps, failures } = state;
  const keepsHash = hash === undefined || keep(hash);
  if (keepsHash && [skillEntrypoints, Object.keys(steps), Object.keys(failures)].every((keys) => keys.every(keep)))
    return state;
  return {
    ...state,
    sandboxEntrypointHash: keepsHash ? hash : undefined,
    skillEntrypoints: skillEntrypoints.filter(keep),
    steps: only(steps, keep),
    failures: only(failures, keep),
  };
}

export function withSuccess(before: SetupState, { kind, key }: Step, record: StepRecord): SetupState {
  const state = keepKeys(before, (other) => other !== key);
  const recorded =
    kind === 'startup' ? { sandboxEntrypointHash: key } : { skillEntrypoints: [...state.skillEntrypoints, key] };
  return { ...state, ...recorded, steps: { ...state.steps, [key]: record } };
}

export function withFailure(state: SetupState, { key }: Step, failure: Failure): SetupState {
  return { ...state, failures: { ...state.failures, [key]: failure } };
}
