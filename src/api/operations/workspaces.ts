import * as z from 'zod';
import { commandSchema, commandSettingsSchema, linkSettingsSchema, pathSchema, terminalSizeSchema } from '../inputs.js';
import { execResultSchema, fileEntrySchema } from '../results/chat.js';
import { noInput, type Operation, outputEventSchema, wireContentSchema } from './operation.js';

const onePath = z.strictObject({ path: pathSchema });

export const workspaceOperations = {
  'workspace.exec': {
    summary: 'Run a command. One that fails is a result, not an error',
    input: z.strictObject({
      command: commandSchema,
      ...commandSettingsSchema.shape,
      stdin: wireContentSchema.optional(),
    }),
    parts: true,
    events: outputEventSchema,
    result: execResultSchema,
  },
  'workspace.terminal': {
    summary: 'Open a terminal over a WebSocket',
    input: terminalSizeSchema,
    what: 'terminal size',
    result: 'socket',
  },
  'files.read': { summary: 'Download a file', input: onePath, result: 'bytes' },
  'files.write': { summary: 'Write a file, whole or not at all', input: onePath, upload: true, result: 'nothing' },
  'files.remove': { summary: 'Remove a file or a folder', input: onePath, result: 'nothing' },
  'files.list': {
    summary: 'List a folder',
    input: z.strictObject({
      path: z.string().optional(),
      recursive: z.boolean().optional(),
      modifiedSince: z.number().optional().describe('Milliseconds since 1970.'),
    }),
    result: z.array(fileEntrySchema),
  },
  'files.url': {
    summary: 'Make a signed link to a file',
    input: onePath.extend(linkSettingsSchema.shape),
    result: z.object({ url: z.string() }),
  },
  'links.open': { summary: 'Download a file by its signed link', access: 'anyone', input: noInput, result: 'bytes' },
} satisfies Record<string, Operation>;
