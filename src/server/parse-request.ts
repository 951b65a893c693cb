import * as z from 'zod';
import { WarmboxError } from '../api/errors.js';
import { operations, type ParsedInputs } from '../api/operations/index.js';
import type { OperationName } from '../api/operations/routes.js';
import { inputError } from '../api/parse-input.js';

// The library takes these as arguments of their own, and its errors name them so.
const argumentNames = new Map([
  ['command', 'command'],
  ['path', 'path'],
  ['message', 'message'],
  ['port', 'port'],
  ['from', 'position'],
  ['template', 'template'],
  ['setupTimeoutSeconds', 'setup timeout'],
  ['signal', 'signal'],
  ['settings', 'app'],
]);

/** Fails with the error that the library itself gives for the same input. */
export function parseRequest<Name extends OperationName>(name: Name, raw: unknown): ParsedInputs[Name] {
  const schema: z.ZodType<ParsedInputs[Name]> = operations[name].input;
  const parsed = schema.safeParse(raw);
  if (parsed.success) return parsed.data;
  const { issues } = parsed.error;
  const field = issues[0]?.path[0];
  const { what } = operations[name];
  const argument = what ? undefined : argumentNames.get(String(field));
  if (!argument) throw inputError(parsed.error, what ?? 'options');
  const own = issues.filter(({ path }) => path[0] === field).map((issue) => ({ ...issue, path: issue.path.slice(1) }));
  throw inputError(new z.ZodError(own), argument);
}

function typeOf(schema: unknown): string | undefined {
  if (schema instanceof z.ZodOptional || schema instanceof z.ZodDefault) return typeOf(schema.unwrap());
  return schema instanceof z.ZodType ? schema.def.type : undefined;
}

function typed(text: string, type: string | undefined): unknown {
  if (type === 'number' && text.trim() !== '') return Number(text);
  if (type === 'boolean' && (text === 'true' || text === 'false')) return text === 'true';
  return text;
}

/** A query's text as the numbers and booleans that the operation's schema expects. */
export function readQuery(name: OperationName, query: URLSearchParams): unknown {
  const { shape } = operations[name].input;
  // Signed links get pasted into places that add parameters of their own.
  if (Object.keys(shape).length === 0) return {};
  return Object.fromEntries([...query].map(([field, text]) => [field, typed(text, typeOf(shape[field]))]));
}

/** Bytes that are not UTF-8 would otherwise become U+FFFD, and two ids or paths would be one. */
export function checkEscapes(url: string): void {
  if (!url.includes('%')) return;
  try {
    decodeURIComponent(url);
  } catch {
    throw new WarmboxError('INVALID_INPUT', 'The URL is not percent-encoded UTF-8. Write a "%" itself as %25.');
  }
}
