import { WarmboxError } from '../../api/errors.js';
import { appInputSchema } from '../../api/inputs.js';
import { parseInput } from '../../api/parse-input.js';
import type { App, AppInput, Limits } from '../../client/index.js';

/** `saved` marks a secret whose value the server has: with its field left empty, it stays. */
export type VariableRow = { key: number; name: string; value: string; saved?: boolean };

/** An app as it is typed: numbers are text, and an empty one means the default. */
export type AppForm = {
  id: string;
  startupScript: string;
  skills: string[];
  env: VariableRow[];
  secrets: VariableRow[];
  network: 'public' | 'none' | 'allow';
  allow: string;
  limits: Record<string, string>;
  image: string;
  setupTimeoutSeconds: string;
  spares: string;
  snapshot: boolean;
  instructions: string;
};

export const limitLabels: Record<keyof Limits, string> = {
  memoryMb: 'Memory (MiB)',
  cpus: 'CPUs',
  processes: 'Processes',
  diskMb: 'Disk (MiB)',
  commandSeconds: 'Command timeout (s)',
  outputKb: 'Kept output (KiB)',
};

export function formOf(saved?: App): AppForm {
  const app = saved ?? { ...appInputSchema.omit({ id: true }).parse({}), id: '', secretNames: [] };
  const { network } = app;
  return {
    id: app.id,
    startupScript: app.startupScript,
    skills: app.skills,
    env: Object.entries(app.env).map(([name, value], key) => ({ key, name, value })),
    secrets: app.secretNames.map((name, key) => ({ key, name, value: '', saved: true })),
    network: typeof network === 'string' ? network : 'allow',
    allow: typeof network === 'string' ? '' : network.allow.join('\n'),
    limits: Object.fromEntries(Object.entries(app.limits).map(([name, value]) => [name, String(value)])),
    image: app.image ?? '',
    setupTimeoutSeconds: String(app.setupTimeoutSeconds ?? ''),
    spares: String(app.spares ?? ''),
    snapshot: app.snapshot,
    instructions: app.instructions ?? '',
  };
}

function numberOf(text: string): number | undefined {
  return text.trim() === '' ? undefined : Number(text);
}

function variablesOf(rows: VariableRow[], what: string): Record<string, string | null> {
  const variables = new Map<string, string | null>();
  for (const row of rows) {
    const name = row.name.trim();
    if (name === '' && row.value === '') continue;
    if (name === '') throw new WarmboxError('INVALID_INPUT', `A ${what} has a value and no name. Name or remove it.`);
    if (variables.has(name)) throw new WarmboxError('INVALID_INPUT', `The ${what} ${name} is set twice. Remove one.`);
    variables.set(name, row.saved && row.value === '' ? null : row.value);
  }
  return Object.fromEntries(variables);
}

/** Throws what `apps.save` would, without asking the server. */
export function inputOf(form: AppForm): AppInput {
  const input = {
    id: form.id.trim(),
    startupScript: form.startupScript,
    skills: form.skills,
    env: variablesOf(form.env, 'variable'),
    secrets: variablesOf(form.secrets, 'secret'),
    network: form.network === 'allow' ? { allow: form.allow.split(/[\s,]+/).filter(Boolean) } : form.network,
    limits: Object.fromEntries(Object.entries(form.limits).map(([name, text]) => [name, numberOf(text)])),
    image: form.image.trim() || undefined,
    setupTimeoutSeconds: numberOf(form.setupTimeoutSeconds),
    spares: numberOf(form.spares),
    snapshot: form.snapshot,
    instructions: form.instructions || undefined,
  };
  return parseInput(appInputSchema, input, 'app');
}
