import type { ServerResponse } from 'node:http';
import { EVENT_STREAM } from '../api/operations/wire.js';
import { writePaced } from './replies.js';

// Proxies close a reply that stays silent.
const HEARTBEAT_MS = 15_000;
// Behind an upload that nothing reads yet, a hang-up shows only when a write fails.
const UPLOAD_HEARTBEAT_MS = 1000;
const MAX_BACKLOG_BYTES = 1024 * 1024;
// Their sources cannot be held back, and the result has their text too.
const droppable = new Set(['step-log', 'tool-output']);

/** Server-sent events. The head waits for the first of them, so that an early error gets its own HTTP status. */
export class EventStream {
  readonly #response: ServerResponse;
  readonly #heartbeat: NodeJS.Timeout;

  constructor(response: ServerResponse, hasUpload: boolean) {
    this.#response = response;
    this.#heartbeat = setInterval(() => this.#write(':\n\n'), hasUpload ? UPLOAD_HEARTBEAT_MS : HEARTBEAT_MS);
  }

  /** Returns a promise if the caller is behind. */
  send(event: { type: string }): Promise<void> | undefined {
    if (this.#response.writableLength > MAX_BACKLOG_BYTES && droppable.has(event.type)) return undefined;
    return this.#write(format(event.type, event));
  }

  end(name: 'result' | 'error', data: unknown): void {
    this.#begin();
    this.#response.end(format(name, data));
  }

  stop(): void {
    clearInterval(this.#heartbeat);
  }

  #write(text: string): Promise<void> | undefined {
    this.#begin();
    return writePaced(this.#response, text);
  }

  #begin(): void {
    if (this.#response.headersSent) return;
    this.#response.writeHead(200, {
      'content-type': EVENT_STREAM,
      'cache-control': 'no-store, no-transform',
      'x-accel-buffering': 'no',
    });
  }
}

function format(name: string, data: unknown): string {
  return `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`;
}
