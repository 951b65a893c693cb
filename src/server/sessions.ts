import { randomBytes } from 'node:crypto';
import { parse, serialize } from 'hono/utils/cookie';
import type { EmbeddedWarmbox } from '../warmbox/embedded.js';
import { sameText } from '../warmbox/links.js';
import type { Exchange } from './exchange.js';

const SESSION_SECONDS = 7 * 86_400;
const SIGN_IN_MS = 86_400_000;

/** The console's cookie: a signed key id, so that it holds on every replica and ends when that key is revoked. */
export class Sessions {
  readonly #box: EmbeddedWarmbox;
  readonly #cookieName: string;
  readonly #isSecure: boolean;
  #signIn?: { token: string; keyId: string; expiresAt: number };

  constructor(box: EmbeddedWarmbox, publicUrl: string | undefined) {
    this.#box = box;
    // Cookies ignore ports, and two servers on one host must not sign each other out.
    this.#cookieName = `warmbox_${box.hosting.sign('cookie-name', '').replace(/\W/g, '').slice(0, 8)}`;
    this.#isSecure = publicUrl?.startsWith('https:') ?? false;
  }

  start(exchange: Exchange, keyId: string): void {
    const claim = `${Date.now() + SESSION_SECONDS * 1000}:${keyId}`;
    this.#setCookie(exchange, `${claim}:${this.#box.hosting.sign('session', claim)}`, SESSION_SECONDS);
  }

  end(exchange: Exchange): void {
    this.#setCookie(exchange, '', 0);
  }

  /** The id of the live key behind the request's cookie. */
  async keyIdOf(exchange: Exchange): Promise<string | undefined> {
    const cookie = parse(exchange.header('cookie') ?? '', this.#cookieName)[this.#cookieName] ?? '';
    const [expiresAt, keyId, mac = ''] = cookie.split(':');
    if (!(Number(expiresAt) > Date.now())) return undefined;
    if (!sameText(mac, this.#box.hosting.sign('session', `${expiresAt}:${keyId}`))) return undefined;
    const keys = await this.#box.keys.list();
    return keys.find((key) => key.id === keyId && !key.revokedAt && !key.app)?.id;
  }

  createSignInToken(keyId: string): string {
    this.#signIn = { token: randomBytes(24).toString('base64url'), keyId, expiresAt: Date.now() + SIGN_IN_MS };
    return this.#signIn.token;
  }

  /** Starts a session if the token is right and has not been used. */
  redeem(exchange: Exchange, token: string): boolean {
    const signIn = this.#signIn;
    if (!signIn || signIn.expiresAt < Date.now() || !sameText(token, signIn.token)) return false;
    this.#signIn = undefined;
    this.start(exchange, signIn.keyId);
    return true;
  }

  #setCookie(exchange: Exchange, value: string, maxAge: number): void {
    const secure = this.#isSecure || exchange.header('origin')?.startsWith('https:');
    const cookie = serialize(this.#cookieName, value, {
      path: '/',
      httpOnly: true,
      sameSite: 'Strict',
      secure,
      maxAge,
    });
    exchange.response.setHeader('set-cookie', cookie);
  }
}
