import { destination, type Logger, pino } from 'pino';
import type { Exchange } from './exchange.js';
import type { LogTarget } from './options.js';

const FLUSH_MS = 200;

export type Log = { logger: Logger; close(): void };

export function openLog(target: LogTarget): Log {
  if (target !== true) {
    return { logger: pino({ enabled: target !== false }, target || { write() {} }), close() {} };
  }
  // In batches, and dropped if nothing reads them: a log must never hold a request back.
  const stream = destination({ dest: 2, sync: false, minLength: 8192, maxLength: 16 * 1024 * 1024 });
  const timer = setInterval(() => stream.flush(), FLUSH_MS).unref();
  return {
    logger: pino(stream),
    close() {
      clearInterval(timer);
      stream.flush();
    },
  };
}

/** Names and ids only. URLs, headers, bodies and error messages may all hold a key, a token or a secret. */
export function logRequest(logger: Logger, exchange: Exchange, status: number, durationMs: number): void {
  const { operation, params, caller, errorCode } = exchange;
  if (status === 200 && (operation === 'system.health' || operation === 'metrics')) return;
  const { app, chat, skill } = params;
  const ms = Math.round(durationMs * 100) / 100;
  logger.info({ operation, app, chat, skill, keyId: caller?.keyId, status, code: errorCode, ms }, 'request');
}
