import * as z from 'zod';
import { appInputSchema, namePageSchema } from '../inputs.js';
import { appPreviewSchema, appSchema, appStatusSchema, savedAppSchema } from '../results/app.js';
import { noInput, type Operation } from './operation.js';

export const appOperations = {
  'apps.save': { summary: 'Create or replace an app', input: appInputSchema, what: 'app', result: savedAppSchema },
  'apps.list': { summary: 'List apps by id', input: namePageSchema, what: 'page', result: z.array(appSchema) },
  'apps.preview': {
    summary: 'Say what saving an app would run, and save nothing',
    input: appInputSchema,
    what: 'app',
    result: appPreviewSchema,
  },
  'apps.get': { summary: 'Show an app', input: noInput, result: appSchema },
  'apps.remove': { summary: 'Remove an app with its chats', input: noInput, result: 'nothing' },
  'apps.status': { summary: 'Say how a new chat will start', input: noInput, result: appStatusSchema },
  'apps.warm': { summary: "Wait for the app's snapshot and spares", input: noInput, result: appStatusSchema },
} satisfies Record<string, Operation>;
