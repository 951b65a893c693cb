import { dirname, resolve } from 'node:path';
import * as z from 'zod';
import type { Variables } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import { type AppInput, appInputSchema } from '../api/inputs.js';
import { parseInput } from '../api/parse-input.js';
import { fromEnvironment } from './flags.js';
import { readTextFile } from './read-text.js';
import { parseYamlAsText } from './yaml-text.js';

const number = z
  .string()
  .regex(/^\d*\.?\d+$/, 'must be a number such as 30, with no unit or separator')
  .transform(Number);

const oneOrMore = z.preprocess((value) => (typeof value === 'string' ? [value] : value), z.array(z.string()));

/** Where a file differs from what `apps.save` takes. That checks everything else. */
const fileSchema = z.looseObject({
  startupFile: z.string().optional(),
  skills: oneOrMore.default([]),
  secrets: z
    .union([oneOrMore, z.record(z.string(), z.string())], 'must be a list of environment variables, such as [API_KEY]')
    .optional(),
  limits: z.record(z.string(), number).optional(),
  setupTimeoutSeconds: number.optional(),
  spares: number.optional(),
  snapshot: z.stringbool('must be true or false').optional(),
});

const isBlank = (value: unknown): boolean => typeof value === 'string' && /^(?:|~|null)$/i.test(value);

function readSecrets(secrets: string[] | Variables, path: string): Variables {
  const references = Array.isArray(secrets) ? secrets.map((name) => [name, '']) : Object.entries(secrets);
  const values = references.map(([name = '', reference = '']) => {
    const variable = isBlank(reference) ? name : /^\$(?:(\w+)|\{(\w+)\})$/.exec(reference)?.findLast(Boolean);
    if (variable && /^\w+$/.test(variable)) return [name, fromEnvironment(variable, `${path}: the secret ${name}`)];
    // The message must not repeat what may be the secret itself.
    const [label] = name.split(/\W/);
    throw new WarmboxError(
      'INVALID_INPUT',
      `${path}: the secret ${label} has its value in the file. Export the value, and write "secrets: [${label}]".`,
    );
  });
  return Object.fromEntries(values);
}

/** The app in an `app.yaml`. Its `skills` may still be paths, which start from the file's folder. */
export async function readAppFile(path: string, id?: string): Promise<AppInput> {
  const settings = Object.entries(parseYamlAsText(await readTextFile(path), path));
  const given = Object.fromEntries(settings.filter(([, value]) => !isBlank(value)));
  const { startupFile, skills, secrets, ...rest } = parseInput(fileSchema, given, path);
  if (startupFile !== undefined) {
    if ('startupScript' in rest) {
      throw new WarmboxError('INVALID_INPUT', `${path} has both startupScript and startupFile. Keep one of them.`);
    }
    rest.startupScript = await readTextFile(resolve(dirname(path), startupFile));
  }
  const app = parseInput(appInputSchema, { ...rest, id: id ?? rest.id ?? '' }, path);
  return { ...app, skills, secrets: secrets && readSecrets(secrets, path) };
}
