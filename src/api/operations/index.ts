import type * as z from 'zod';
import { appOperations } from './apps.js';
import { chatOperations } from './chats.js';
import type { Operation } from './operation.js';
import { type OperationName, routes } from './routes.js';
import { skillOperations } from './skills.js';
import { systemOperations } from './system.js';
import { workspaceOperations } from './workspaces.js';

const table = {
  ...skillOperations,
  ...appOperations,
  ...chatOperations,
  ...workspaceOperations,
  ...systemOperations,
} satisfies Record<OperationName, Operation>;
type Table = typeof table;

export type InputOf<Name extends OperationName> = z.input<Table[Name]['input']>;
export type ParsedInputs = { [Name in OperationName]: z.output<Table[Name]['input']> };
export type EventOf<Name extends OperationName> = Table[Name] extends { events: infer Event } ? z.output<Event> : never;
export type ResultOf<Name extends OperationName> =
  Table[Name]['result'] extends z.ZodType<infer Result> ? Result : unknown;

/** Every operation of the HTTP API. The server's routes, the OpenAPI document and the client's calls come from here. */
export const operations: { [Name in OperationName]: Operation & { input: z.ZodType<ParsedInputs[Name]> } } = table;

export const operationNames = Object.keys(table).filter((name): name is OperationName => name in routes);

export function takesQuery(name: OperationName): boolean {
  const { method } = routes[name];
  return method === 'GET' || method === 'DELETE' || operations[name].upload === true;
}
