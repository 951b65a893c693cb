export const errorCodes = [
  'NOT_FOUND',
  'INVALID_INPUT',
  'INVALID_PACKAGE',
  'LIMIT_EXCEEDED',
  'IN_USE',
  'CHAT_BUSY',
  'SANDBOX_UNAVAILABLE',
  'NETWORK_REFUSED',
  'DISK_FULL',
  'STORE_UNAVAILABLE',
  'SERVER_UNAVAILABLE',
  'MODEL_UNAVAILABLE',
  'UNAUTHORIZED',
  'FORBIDDEN',
  'RATE_LIMITED',
  'CANCELLED',
  'INTERNAL',
] as const;

export type ErrorCode = (typeof errorCodes)[number];

/** Every error that warmbox raises. `code` is stable; the message names the cause and the cure. */
export class WarmboxError extends Error {
  override readonly name = 'WarmboxError';
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** What a server answers, as `SERVER_UNAVAILABLE`, to a call that it has not begun. */
export const SHUTTING_DOWN = 'The server is shutting down. Try again.';

/** The `code` of a system or database error, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && 'code' in error && typeof error.code === 'string' ? error.code : undefined;
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

export function cancelled(): WarmboxError {
  return new WarmboxError('CANCELLED', 'The call was cancelled.');
}

const diskFullCodes = new Set(['ENOSPC', 'EDQUOT', 'SQLITE_FULL', '53100']);

export function toWarmboxError(error: unknown): WarmboxError {
  if (error instanceof WarmboxError) return error;
  if (error instanceof Error && error.name === 'AbortError') return cancelled();
  if (diskFullCodes.has(codeOf(error) ?? '')) {
    return new WarmboxError('DISK_FULL', 'The disk is full. Free some space, then try again.', { cause: error });
  }
  return new WarmboxError('INTERNAL', messageOf(error), { cause: error });
}
