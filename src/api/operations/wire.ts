// What clients and the server agree on, beyond routes and schemas.
import type { ErrorCode } from '../errors.js';

export const EVENT_STREAM = 'text/event-stream';
export const BYTES = 'application/octet-stream';

/**
 * A body of parts: the operation's JSON, then each stream that it names as `{ "part": n }`.
 * A part is any number of chunks, each after its length as a big-endian u32, and ends with a length of zero.
 */
export const PARTS = 'application/vnd.warmbox.parts';

/** Carries the head of a request to, or a reply from, a server in a sandbox, as percent-encoded JSON. */
export const FETCH_HEADER = 'warmbox-fetch';
export type FetchReplyHead = { status: number; statusText: string; headers: [string, string][] };

export const TERMINAL_PROTOCOL = 'warmbox';
/** Browsers cannot set a WebSocket's headers, so they offer the key as a second subprotocol. */
export const KEY_PROTOCOL_PREFIX = 'bearer.';

export type WireError = { code: ErrorCode; message: string };

export type TerminalNotice =
  { type: 'ready' } | { type: 'exit'; exitCode: number } | { type: 'error'; error: WireError };
