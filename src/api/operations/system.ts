import * as z from 'zod';
import { keyInputSchema } from '../inputs.js';
import { apiKeySchema, gcReportSchema, infoSchema, overviewSchema } from '../results/system.js';
import { noInput, type Operation } from './operation.js';

export const systemOperations = {
  'keys.create': {
    summary: 'Make an API key. Only this reply shows it',
    input: keyInputSchema,
    what: 'key',
    result: z.object({ id: z.string(), key: z.string() }),
  },
  'keys.list': { summary: 'List API keys', input: noInput, result: z.array(apiKeySchema) },
  'keys.revoke': { summary: 'Revoke a key and its sessions', input: noInput, result: 'nothing' },
  'session.start': { summary: "Trade an admin's key for the console's cookie", input: noInput, result: 'nothing' },
  'session.end': { summary: "Delete the console's cookie", access: 'anyone', input: noInput, result: 'nothing' },
  'system.info': {
    summary: 'Show the version, driver and model',
    access: 'any key',
    input: noInput,
    result: infoSchema,
  },
  'system.overview': { summary: 'Show sandboxes, starts and failing steps', input: noInput, result: overviewSchema },
  'system.gc': { summary: 'Collect what nothing uses', input: noInput, result: gcReportSchema },
  'system.health': {
    summary: 'Succeeds while the server takes requests and reaches its store',
    access: 'anyone',
    input: noInput,
    result: z.object({ status: z.literal('ok') }),
  },
} satisfies Record<string, Operation>;
