import { readFile } from 'node:fs/promises';
import { getMimeType } from 'hono/utils/mime';
import { WarmboxError } from '../api/errors.js';
import { BYTES } from '../api/operations/wire.js';
import { packageFile } from '../package-files.js';
import type { Exchange } from './exchange.js';
import type { Sessions } from './sessions.js';

const contentSecurityPolicy = [
  "default-src 'none'",
  "script-src 'self'",
  // The editor and the terminal make their style sheets as they run.
  "style-src 'self' 'unsafe-inline'",
  "img-src 'self' blob: data:",
  "font-src 'self' data:",
  "connect-src 'self'",
  "base-uri 'none'",
  "form-action 'self'",
  "frame-ancestors 'none'",
].join('; ');

const builtFile = /^\/(?:assets\/)?\w[\w.-]*\.\w+$/;

function readBuilt(path: string): Promise<Buffer | undefined> {
  return readFile(packageFile('dist/web', path)).catch(() => undefined);
}

/** Sends a file of the built console, or its one page for the URL of any view. */
export async function sendConsole({ response }: Exchange, path: string): Promise<void> {
  const file = builtFile.test(path) ? await readBuilt(path) : undefined;
  const isAsset = path.startsWith('/assets/');
  if (isAsset && !file) throw new WarmboxError('NOT_FOUND', 'The console has no such file. Reload the page.');
  const body = file ?? (await readBuilt('index.html'));
  if (!body) throw new WarmboxError('NOT_FOUND', 'The console has not been built. Run "npm run build".');
  response.writeHead(200, {
    'content-type': getMimeType(file ? path : 'index.html') ?? BYTES,
    'content-length': body.length,
    // An asset's name holds its hash.
    'cache-control': isAsset ? 'public, max-age=31536000, immutable' : 'no-cache',
    'content-security-policy': contentSecurityPolicy,
    'cross-origin-opener-policy': 'same-origin',
    'referrer-policy': 'same-origin',
    'x-content-type-options': 'nosniff',
  });
  response.end(body);
}

export async function signIn(exchange: Exchange, sessions: Sessions): Promise<void> {
  const { request, response } = exchange;
  // A link checker's HEAD must not use the link up.
  const isRedeemed = request.method === 'GET' && sessions.redeem(exchange, exchange.query.get('token') ?? '');
  const location = isRedeemed || (await sessions.keyIdOf(exchange)) ? '/' : '/?signin=expired';
  response.writeHead(303, { location, 'cache-control': 'no-store' }).end();
}
