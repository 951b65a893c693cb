import type * as z from 'zod';
import { WarmboxError } from './errors.js';

/** Marks a refinement whose failure is `LIMIT_EXCEEDED`, not `INVALID_INPUT`. */
export function limit(message: string): { message: string; params: { limit: true } } {
  return { message, params: { limit: true } };
}

export function inputError(error: z.ZodError, what: string): WarmboxError {
  const causes = error.issues.slice(0, 5).map((issue) => {
    const message = issue.code === 'invalid_key' ? issue.issues[0]?.message : issue.message;
    return issue.path.length > 0 ? `${issue.path.join('.').slice(0, 100)}: ${message}` : message;
  });
  const pastLimit = error.issues.some((issue) => issue.code === 'custom' && issue.params?.limit);
  return new WarmboxError(pastLimit ? 'LIMIT_EXCEEDED' : 'INVALID_INPUT', `Invalid ${what}. ${causes.join('; ')}`);
}

export function parseInput<Schema extends z.ZodType>(schema: Schema, input: unknown, what: string): z.output<Schema> {
  const parsed = schema.safeParse(input);
  if (!parsed.success) throw inputError(parsed.error, what);
  return parsed.data;
}
