import { WarmboxError } from '../api/errors.js';
import { KEY_PROTOCOL_PREFIX } from '../api/operations/wire.js';
import type { Hosting } from '../warmbox/embedded.js';
import type { Access } from './access.js';
import type { Caller, Exchange } from './exchange.js';
import type { Origins } from './origins.js';
import { RateLimit } from './rate-limit.js';
import type { Sessions } from './sessions.js';

const PEER = 'peer';

function keyOf(exchange: Exchange): string | undefined {
  const authorization = exchange.header('authorization');
  // Any other scheme is a proxy's own, in front of the console.
  if (authorization && /^bearer /i.test(authorization)) return authorization.slice('bearer '.length).trim();
  const protocols = exchange.header('sec-websocket-protocol')?.split(/\s*,\s*/);
  return protocols?.find((protocol) => protocol.startsWith(KEY_PROTOCOL_PREFIX))?.slice(KEY_PROTOCOL_PREFIX.length);
}

/** Decides who a caller is and what it may do. */
export class Gate {
  readonly #hosting: Hosting;
  readonly #sessions: Sessions;
  readonly #origins: Origins;
  readonly #requestsPerSecond: number;
  readonly #requests: RateLimit;
  // Only failures count, so a stranger behind the same proxy cannot lock a valid key out.
  readonly #failures = new RateLimit(20, 500);

  constructor(hosting: Hosting, sessions: Sessions, origins: Origins, requestsPerSecond: number) {
    this.#hosting = hosting;
    this.#sessions = sessions;
    this.#origins = origins;
    this.#requestsPerSecond = requestsPerSecond;
    this.#requests = new RateLimit(requestsPerSecond, Math.max(1, requestsPerSecond * 2));
  }

  async admit(exchange: Exchange, access: Access): Promise<void> {
    if (access === 'anyone') return;
    const caller = await this.identify(exchange);
    if (!caller) throw this.#refusal(exchange);
    exchange.caller = caller;
    // What a replica forwards was counted where it came in.
    if (caller.keyId !== PEER && !this.#requests.allows(caller.keyId)) {
      const message = `This key is over the limit of ${this.#requestsPerSecond} requests a second. Try again in a moment.`;
      throw new WarmboxError('RATE_LIMITED', message);
    }
    if (caller.app === undefined || access === 'any key') return;
    if (access !== 'own app' || exchange.param('app') !== caller.app) throw outsideApp(caller.app);
  }

  async identify(exchange: Exchange): Promise<Caller | undefined> {
    const key = keyOf(exchange);
    if (key !== undefined) {
      const found = await this.#hosting.authenticate(key);
      return found && { keyId: found.id, app: found.app };
    }
    const keyId = await this.#sessions.keyIdOf(exchange);
    if (keyId === undefined) return undefined;
    if (!this.#origins.isFromConsole(exchange)) {
      throw new WarmboxError('FORBIDDEN', "The console's cookie works only from the console. Send an API key.");
    }
    return { keyId };
  }

  #refusal(exchange: Exchange): WarmboxError {
    if (!this.#failures.allows(exchange.request.socket.remoteAddress ?? '')) {
      return new WarmboxError('RATE_LIMITED', 'Too many requests without a valid API key. Check the key.');
    }
    const cause = keyOf(exchange) === undefined ? 'This request has no API key' : 'The API key is wrong or was revoked';
    return new WarmboxError(
      'UNAUTHORIZED',
      `${cause}. Send "Authorization: Bearer <key>", or set WARMBOX_API_KEY. "warmbox key create" makes one.`,
    );
  }
}

export function outsideApp(app: string): WarmboxError {
  return new WarmboxError('FORBIDDEN', `This key reaches only the chats of the app "${app}". Use an admin's key.`);
}
