import * as z from 'zod';
import { appInputSchema } from '../api/inputs.js';
import { operationNames, operations, takesQuery } from '../api/operations/index.js';
import { errorReplySchema, type Operation } from '../api/operations/operation.js';
import { type OperationName, routes } from '../api/operations/routes.js';
import { BYTES, EVENT_STREAM, FETCH_HEADER } from '../api/operations/wire.js';
import { appSchema, appStatusSchema } from '../api/results/app.js';
import { chatSummarySchema, execResultSchema, fileEntrySchema } from '../api/results/chat.js';
import { messageSchema } from '../api/results/message.js';
import { checkReportSchema, publishResultSchema, skillSchema, versionSchema } from '../api/results/skill.js';
import { stepReportSchema, turnReportSchema } from '../api/results/turn.js';
import { packageVersion } from '../package-files.js';
import { type Access, accessTo } from './access.js';

const namedSchemas = {
  App: appSchema,
  AppInput: appInputSchema,
  AppStatus: appStatusSchema,
  ChatSummary: chatSummarySchema,
  CheckReport: checkReportSchema,
  Error: errorReplySchema,
  ExecResult: execResultSchema,
  FileEntry: fileEntrySchema,
  Message: messageSchema,
  PublishResult: publishResultSchema,
  Skill: skillSchema,
  StepReport: stepReportSchema,
  TurnReport: turnReportSchema,
  Version: versionSchema,
};

const whoMayCall: Record<Access, string> = {
  anyone: 'Needs no key.',
  'any key': 'Takes any key.',
  'own app': "Takes an admin's key, or a key of this app.",
  admin: "Takes an admin's key.",
};

const bytes = { [BYTES]: { schema: { type: 'string', format: 'binary' } } };
const uriOf = (id: string): string => `#/components/schemas/${id}`;
const json = (schema: object): object => ({ 'application/json': { schema } });
const pascalCase = (name: string): string => name.replace(/(?:^|\.)(\w)/g, (_, letter: string) => letter.toUpperCase());

const conversion = {
  io: 'input',
  override({ jsonSchema }: { jsonSchema: z.core.JSONSchema.BaseSchema }): void {
    // Many tools that read OpenAPI have no Unicode classes in their regular expressions.
    if (jsonSchema.pattern?.includes('\\p{')) delete jsonSchema.pattern;
  },
} as const;

type Refer = (schema: z.ZodType, suffix: string) => object;

function parametersOf(name: OperationName, path: string): object[] {
  const inPath = [...path.matchAll(/\{(\w+)\}/g)].map(([, param]) => ({
    name: param,
    in: 'path',
    required: true,
    schema: { type: 'string', minLength: 1 },
    ...(param === 'chat' && { description: 'Any text, percent-encoded. Write "." as "~." and ".." as "~..".' }),
  }));
  if (!takesQuery(name)) return inPath;
  const { properties = {}, required = [] } = z.toJSONSchema(operations[name].input, conversion);
  const inQuery = Object.entries(properties).map(([field, schema]) => ({
    name: field,
    in: 'query',
    required: required.includes(field),
    schema,
  }));
  const inHeader = name === 'chat.fetch' ? [{ name: FETCH_HEADER, in: 'header', schema: { type: 'string' } }] : [];
  return [...inPath, ...inQuery, ...inHeader];
}

function requestBodyOf(name: OperationName, refer: Refer): object | undefined {
  const { upload, input } = operations[name];
  if (upload) return { content: bytes };
  if (takesQuery(name) || Object.keys(input.shape).length === 0) return undefined;
  return { required: !input.safeParse({}).success, content: json(refer(input, 'Input')) };
}

function successOf(name: OperationName, { result, events }: Operation, refer: Refer): object {
  if (result === 'nothing') return { 204: { description: 'Done.' } };
  if (result === 'socket') return { 101: { description: 'A WebSocket.' } };
  if (result === 'bytes') {
    return {
      200: { description: 'A download.', content: name === 'links.open' ? { ...bytes, 'image/*': {} } : bytes },
    };
  }
  const content = json(refer(result, 'Result'));
  if (!events) return { 200: { description: 'The result.', content } };
  const stream = { schema: { type: 'string' }, 'x-event': refer(events, 'Event') };
  const description = `The result. With "Accept: ${EVENT_STREAM}", events and then a "result" or "error" event.`;
  return { 200: { description, content: { ...content, [EVENT_STREAM]: stream } } };
}

export function openApiDocument(): object {
  const registry = z.registry<{ id: string }>();
  for (const [id, schema] of Object.entries(namedSchemas)) registry.add(schema, { id });
  const failure = { description: 'An error, with a stable `code`.', content: json({ $ref: uriOf('Error') }) };
  const paths: Record<string, Record<string, object>> = {};

  for (const name of operationNames) {
    const refer: Refer = (schema, suffix) => {
      const id = registry.get(schema)?.id ?? pascalCase(name) + suffix;
      if (!registry.has(schema)) registry.add(schema, { id });
      return { $ref: uriOf(id) };
    };
    for (const [index, path] of routes[name].paths.entries()) {
      const access = accessTo(name, path);
      const operationId = index === 0 ? name : `draft.${name}`;
      paths[path] = {
        ...paths[path],
        [routes[name].method.toLowerCase()]: {
          operationId,
          tags: operationId.split('.', 1),
          summary: operations[name].summary,
          description: whoMayCall[access],
          security: access === 'anyone' ? [] : [{ apiKey: [] }],
          parameters: parametersOf(name, path),
          requestBody: requestBodyOf(name, refer),
          responses: { ...successOf(name, operations[name], refer), '4XX': failure, '5XX': failure },
        },
      };
    }
  }

  const { schemas } = z.toJSONSchema(registry, { ...conversion, uri: uriOf });
  for (const schema of Object.values(schemas)) {
    delete schema.$id;
    delete schema.$schema;
  }
  return {
    openapi: '3.1.0',
    info: { title: 'warmbox', version: packageVersion() },
    paths,
    components: { schemas, securitySchemes: { apiKey: { type: 'http', scheme: 'bearer' } } },
  };
}
