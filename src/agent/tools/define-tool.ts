import * as z from 'zod';
import type { Cancellable, Chat } from '../../api/chat.js';
import { cancelled, messageOf } from '../../api/errors.js';
import { parseInput } from '../../api/parse-input.js';
import { truncate } from '../truncate.js';

export type ToolResult = { output: string; isError: boolean };

export type ToolContext = Cancellable & { chat: Chat; onOutput?: (text: string) => void };

export type ModelTool = {
  name: string;
  description: string;
  readOnly: boolean;
  /** JSON Schema, so that no framework has to share our copy of zod. */
  parameters(): { type: 'object' } & Record<string, unknown>;
  /** A failure is a result, for the model to read and correct. Rejects only when cancelled. */
  call(input: unknown, context: ToolContext): Promise<ToolResult>;
};

type Definition<Schema extends z.ZodObject> = Pick<ModelTool, 'name' | 'description' | 'readOnly'> & {
  input: Schema;
  run(input: z.output<Schema>, context: ToolContext): Promise<string | ToolResult>;
};

// Many models send null for a parameter that they mean to leave out.
function withoutNulls(input: unknown): unknown {
  if (typeof input !== 'object' || Array.isArray(input)) return input ?? {};
  return Object.fromEntries(Object.entries(input ?? {}).filter(([, value]) => value !== null));
}

// llama.cpp makes a grammar of the schemas, and fails on a large count of repetitions. Input is still checked in full.
function dropLargeBounds({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
  delete jsonSchema.maxLength;
  delete jsonSchema.maxItems;
  if (jsonSchema.maximum === Number.MAX_SAFE_INTEGER) delete jsonSchema.maximum;
}

export function defineTool<Schema extends z.ZodObject>({ input, run, ...about }: Definition<Schema>): ModelTool {
  return {
    ...about,
    parameters() {
      // Some providers refuse a schema that names its dialect.
      const { $schema: _, ...schema } = z.toJSONSchema(input, {
        io: 'input',
        target: 'draft-7',
        override: dropLargeBounds,
      });
      return { ...schema, type: 'object' };
    },
    async call(given, context) {
      try {
        context.signal?.throwIfAborted();
        const result = await run(parseInput(input, withoutNulls(given), `input for ${about.name}`), context);
        return typeof result === 'string' ? { output: result, isError: false } : result;
      } catch (error) {
        if (context.signal?.aborted) throw cancelled();
        return { output: truncate(messageOf(error), 'head').text, isError: true };
      }
    },
  };
}
