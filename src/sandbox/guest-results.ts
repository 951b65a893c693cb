import * as z from 'zod';
import type { GuestCalls } from '../wire/protocol.js';

export type Method = keyof GuestCalls;
export type Result<M extends Method> = GuestCalls[M]['result'];

const nothing = () => z.null();
const names = () => z.array(z.string());
const variables = () => z.record(z.string().regex(/^[^=\0]+$/), z.string().regex(/^[^\0]*$/));
const exit = () =>
  z.object({
    exitCode: z.int().min(0).max(255),
    signal: z.string().max(16).optional(),
    timedOut: z.boolean(),
    flood: z.object({ program: z.string().max(64), processes: z.int() }).optional(),
  });

// Built on first use: one command needs few of them, and each costs start-up time.
const builders: { [M in Method]: () => z.ZodType<Result<M>> } = {
  hello: () => z.object({ env: variables(), resumed: z.boolean() }),
  ping: nothing,
  configure: nothing,
  inspect: () => z.object({ state: z.string().nullable(), projects: names(), links: names() }),
  writeState: nothing,
  deploy: nothing,
  link: () => z.object({ blocked: names() }),
  step: () => exit().extend({ exports: variables(), envFile: z.string(), onWake: z.string(), leftRunning: names() }),
  readProfile: () => z.object({ exports: variables(), warning: z.string().max(2000).optional() }),
  exec: exit,
  terminal: exit,
  readFile: nothing,
  writeFile: () => z.object({ path: z.string().max(4096) }),
  listFiles: nothing,
  removeFile: nothing,
  connect: nothing,
  mark: () => z.object({ time: z.int().nonnegative() }),
  archive: nothing,
  restore: nothing,
};

const built: { [M in Method]?: z.ZodType<Result<M>> } = {};

export function resultSchema<M extends Method>(method: M): z.ZodType<Result<M>> {
  const schemas: { [K in M]?: z.ZodType<Result<K>> } = built;
  const schema = schemas[method] ?? builders[method]();
  schemas[method] = schema;
  return schema;
}
