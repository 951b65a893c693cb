import type { PrepareOptions } from './chat.js';

/** Whether preparing twice is harmless: attachments would be written twice, and forced steps run twice. */
export function isRepeatableTurn(options: PrepareOptions | undefined): boolean {
  return !options?.files?.length && !options?.rerun;
}
