import * as z from 'zod';
import type { OpenOptions } from '../api/options.js';

const httpUrl = z
  .url({ protocol: /^https?$/, error: 'must be a URL like https://warmbox.example.com' })
  .transform((url) => url.replace(/\/+$/, ''));

export const serverSettingsSchema = z.object({
  host: z.string().min(1).default('127.0.0.1'),
  /** 0 takes any free port. */
  port: z.int().min(0).max(65535).default(7070),
  /** Where users reach the server: the start of signed links and of the sign-in link. */
  publicUrl: httpUrl.optional(),
  /** Where other replicas reach this one. */
  advertiseUrl: httpUrl.optional(),
  /** More names for the Host header, or `*`. */
  allowedHosts: z.array(z.string()).default([]),
  /** Other sites whose pages may call the API with a key. */
  allowedOrigins: z.array(httpUrl).default([]),
  /** For each key, with bursts of two seconds' worth. */
  requestsPerSecond: z.number().positive().default(10_000),
  maxUploadMb: z.number().positive().default(5120),
  /** How long `close` waits for requests in flight. */
  drainSeconds: z.number().min(0).max(86_400).default(25),
});
export type ServerSettings = z.output<typeof serverSettingsSchema>;

/** JSON lines go to stderr, nowhere, or a stream of the caller's. */
export type LogTarget = boolean | { write(line: string): void };

export type ServeOptions = OpenOptions & z.input<typeof serverSettingsSchema> & { log?: LogTarget };
