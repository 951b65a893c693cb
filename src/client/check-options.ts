import { WarmboxError } from '../api/errors.js';
import type { ConnectOptions } from '../api/warmbox.js';

export function checkOptions({ url, apiKey }: ConnectOptions): ConnectOptions {
  if (!/^https?:\/\//i.test(url) || !URL.canParse(url)) {
    throw new WarmboxError('INVALID_INPUT', `"${url}" is not a server's URL. Give one like http://127.0.0.1:7070.`);
  }
  // A key read from a file ends with a line break.
  const key = apiKey?.trim() || undefined;
  if (key && !/^[\w.~+-]+$/.test(key)) {
    throw new WarmboxError('UNAUTHORIZED', 'The API key holds characters that no key has. Copy it again.');
  }
  const { origin, pathname } = new URL(url);
  return { url: origin + pathname.replace(/\/+$/, ''), apiKey: key };
}
