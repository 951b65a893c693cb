import { APICallError, RetryError } from 'ai';
import { messageOf, WarmboxError } from '../api/errors.js';
import type { ModelOptions } from '../api/options.js';

function cureFor(status: number | undefined): string {
  if (status === 401 || status === 403) return 'Check WARMBOX_MODEL_API_KEY.';
  if (status === 404) return 'Check WARMBOX_MODEL, and WARMBOX_MODEL_URL, which usually ends in /v1.';
  if (status === 400 || status === 413)
    return 'Check that the model can call tools, and has room for the conversation.';
  if (status === 429) return 'Wait, then send the message again.';
  return 'Check the endpoint at WARMBOX_MODEL_URL, then send the message again.';
}

// An error inside a stream arrives as the endpoint's own JSON.
function describe(error: unknown): string {
  return error instanceof Error || typeof error === 'string' ? messageOf(error) : String(JSON.stringify(error));
}

/** Endpoints quote a key that they refuse, so it is taken out, and the original error is not kept as the cause. */
export function modelError(thrown: unknown, model: ModelOptions): WarmboxError {
  const error = RetryError.isInstance(thrown) ? thrown.lastError : thrown;
  const status = APICallError.isInstance(error) ? error.statusCode : undefined;
  let cause = describe(error);
  for (const secret of [model.apiKey?.trim(), /\/\/([^/]*)@/.exec(model.url)?.[1]]) {
    if (secret) cause = cause.replaceAll(secret, '***');
  }
  const what = status && status >= 400 ? `answered with HTTP ${status}` : 'failed';
  const sentence = cause.slice(0, 1000).replace(/[.\s]*$/, '.');
  return new WarmboxError('MODEL_UNAVAILABLE', `The model ${model.name} ${what}: ${sentence} ${cureFor(status)}`);
}
