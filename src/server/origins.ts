import { isIP } from 'node:net';
import { WarmboxError } from '../api/errors.js';
import { FETCH_HEADER } from '../api/operations/wire.js';
import type { Exchange } from './exchange.js';
import type { ServerSettings } from './options.js';

function nameOf(host: string): string {
  return host.toLowerCase().replace(/:\d*$/, '').replace(/\.$/, '');
}

/** Decides which names the server answers to, and which sites' pages may call it. */
export class Origins {
  readonly #names: Set<string>;
  readonly #publicOrigin?: string;
  readonly #others: Set<string>;

  constructor({ host, publicUrl, advertiseUrl, allowedHosts, allowedOrigins }: ServerSettings) {
    const hostsOfUrls = [publicUrl, advertiseUrl].flatMap((url) => (url ? new URL(url).host : []));
    this.#names = new Set(['localhost', '127.0.0.1', host, ...hostsOfUrls, ...allowedHosts].map(nameOf));
    this.#publicOrigin = publicUrl && new URL(publicUrl).origin;
    this.#others = new Set(allowedOrigins.map((url) => new URL(url).origin));
  }

  /** DNS rebinding needs a name of the attacker's, so any address is safe. */
  checkHost(exchange: Exchange): void {
    const name = nameOf(exchange.header('host') ?? '');
    if (this.#names.has(name) || this.#names.has('*') || isIP(name.replace(/^\[(.*)\]$/, '$1'))) return;
    throw new WarmboxError(
      'FORBIDDEN',
      `This server does not answer to the name "${name}". Start it with that name as its public URL or an allowed host.`,
    );
  }

  checkOrigin(exchange: Exchange): void {
    const origin = exchange.header('origin');
    if (origin === undefined || this.#isOwn(exchange, origin)) return;
    if (!this.#others.has(origin)) {
      throw new WarmboxError('FORBIDDEN', `Pages of ${origin} may not call this server. Make it an allowed origin.`);
    }
    const { response } = exchange;
    response.setHeader('vary', 'origin');
    response.setHeader('access-control-allow-origin', origin);
    response.setHeader('access-control-expose-headers', `${FETCH_HEADER}, content-disposition, mcp-session-id`);
    if (exchange.request.method !== 'OPTIONS') return;
    response.setHeader('access-control-allow-methods', 'GET, POST, PUT, DELETE');
    response.setHeader('access-control-allow-headers', exchange.header('access-control-request-headers') ?? '');
    response.setHeader('access-control-max-age', '7200');
  }

  /** SameSite is not enough: another port of this host, or a sibling domain, is the same site. */
  isFromConsole(exchange: Exchange): boolean {
    const origin = exchange.header('origin');
    if (origin !== undefined) return this.#isOwn(exchange, origin);
    const site = exchange.header('sec-fetch-site');
    if (site !== undefined) return site === 'same-origin' || site === 'none';
    // Browsers send Origin with every other method, and with a WebSocket.
    return exchange.request.method === 'GET' && exchange.header('upgrade') === undefined;
  }

  #isOwn(exchange: Exchange, origin: string): boolean {
    return origin === this.#publicOrigin || origin.replace(/^https?:\/\//, '') === exchange.header('host');
  }
}
