import * as z from 'zod';
import {
  appSettingsSchema,
  chatQuerySchema,
  commandSchema,
  commandSettingsSchema,
  portSchema,
  signalSchema,
  timePageSchema,
  turnSettingsSchema,
} from '../inputs.js';
import { chatPageSchema, execResultSchema, processLogsSchema, stateFileSchema } from '../results/chat.js';
import { messageSchema, sendEventSchema, sendResultSchema } from '../results/message.js';
import { setupEventSchema, turnReportSchema } from '../results/turn.js';
import { noInput, type Operation, wireContentSchema } from './operation.js';
import { FETCH_HEADER } from './wire.js';

const turnShape = {
  ...turnSettingsSchema.shape,
  files: z.array(z.strictObject({ name: z.string(), data: wireContentSchema })).optional(),
};

export const chatOperations = {
  'chats.list': {
    summary: "List chats, the most recently used first. An app's key sees only that app's",
    access: 'any key',
    input: chatQuerySchema,
    what: 'query',
    result: chatPageSchema,
  },
  'chats.adHoc': {
    summary: 'Make a chat with settings of its own',
    input: z.strictObject({ settings: appSettingsSchema, id: z.string().optional() }),
    result: z.object({ app: z.string(), id: z.string() }),
  },
  'chat.prepare': {
    summary: 'Begin a turn: deploy skills, run the steps that are due and write attachments',
    input: z.strictObject(turnShape),
    parts: true,
    events: setupEventSchema,
    result: turnReportSchema,
  },
  'chat.endTurn': { summary: "Forget the turn's env and secrets", input: noInput, result: 'nothing' },
  'chat.send': {
    summary: 'Take a whole turn with the model',
    input: z.strictObject({ message: z.string(), shell: z.boolean().optional(), ...turnShape }),
    parts: true,
    events: sendEventSchema,
    result: sendResultSchema,
  },
  'chat.messages': { summary: 'List messages', input: timePageSchema, what: 'page', result: z.array(messageSchema) },
  'chat.history': { summary: 'List turns', input: timePageSchema, what: 'page', result: z.array(turnReportSchema) },
  'chat.state': { summary: 'Show state.json, or null', input: noInput, result: stateFileSchema.nullable() },
  'chat.fetch': {
    summary: `Send a request to a server in the sandbox. Both heads travel in the ${FETCH_HEADER} header`,
    input: z.strictObject({ port: portSchema }),
    upload: true,
    result: 'bytes',
  },
  'chat.sleep': { summary: 'End its processes and keep its files', input: noInput, result: 'nothing' },
  'chat.reclaim': { summary: "Archive the chat's files and delete its sandbox", input: noInput, result: 'nothing' },
  'chat.clear': { summary: 'Clear Chat: delete its files and messages', input: noInput, result: 'nothing' },
  'chat.remove': { summary: 'Delete every trace of the chat', input: noInput, result: 'nothing' },
  'chat.spawn': {
    summary: 'Start a command that outlives the request',
    input: z.strictObject({ command: commandSchema, ...commandSettingsSchema.shape }),
    result: z.object({ id: z.string() }),
  },
  'process.logs': {
    summary: "Read a process's output",
    input: z.strictObject({ from: z.int().min(0).optional() }),
    result: processLogsSchema,
  },
  'process.write': {
    summary: "Write to a process's stdin",
    input: z.strictObject({ end: z.boolean().optional() }),
    upload: true,
    result: 'nothing',
  },
  'process.wait': { summary: 'Wait for a process to end', input: noInput, result: execResultSchema },
  'process.kill': {
    summary: 'Signal a process',
    input: z.strictObject({ signal: signalSchema.optional() }),
    result: 'nothing',
  },
} satisfies Record<string, Operation>;
