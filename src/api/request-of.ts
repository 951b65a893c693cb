import { messageOf, WarmboxError } from './errors.js';

/** The arguments of `chat.fetch` as one Request. */
export function requestOf(target: Request | string, init: RequestInit | undefined): Request {
  try {
    const streaming = { duplex: 'half', ...init };
    return new Request(typeof target === 'string' ? new URL(target, 'http://localhost') : target, streaming);
  } catch (error) {
    throw new WarmboxError('INVALID_INPUT', `Invalid request. ${messageOf(error)}`);
  }
}
