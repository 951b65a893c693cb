import { setTimeout as delay } from 'node:timers/promises';
import { codeOf, SHUTTING_DOWN, toWarmboxError, WarmboxError } from '../api/errors.js';
import type { Warmbox } from '../api/warmbox.js';
import { OwnedElsewhere } from '../chats/lease.js';
import type { Owner } from '../lifecycle/owner.js';

const WATCH_EVERY_MS = 1000;
const RETRY_AFTER_MS = 100;

export type RouteOptions = {
  /** Making it twice is harmless. */
  repeatable?: boolean;
  /** It sends data that may be a stream, which can be read only once. */
  uploads?: boolean;
  /** Even a try that sends nothing uses its arguments up. */
  once?: boolean;
};

/** Whether a server that is shutting down turned the call away untouched. */
function wasTurnedAway(error: unknown, { uploads, once }: RouteOptions): boolean {
  if (once || !(error instanceof WarmboxError)) return false;
  return codeOf(error.cause) === 'ECONNREFUSED' || (!uploads && error.message === SHUTTING_DOWN);
}

export type Route<Target> = <T>(call: (target: Target) => Promise<T>, options?: RouteOptions) => Promise<T>;

/** Runs a call here or, if a server holds its chat, on that server. */
export class Router {
  private readonly peers = new Map<string, Promise<Warmbox>>();

  constructor(
    private readonly owner: Owner,
    private readonly peerKey: () => string,
    private readonly closing: AbortSignal,
    private readonly busyWaitMs: number,
  ) {}

  /** `local` is only asked for once a call is made, so that a bad id is that call's error. */
  routeTo<Target>(local: () => Target, remote: (peer: Warmbox) => Target | Promise<Target>): Route<Target> {
    return async (call, options = {}) => {
      let deadline: number | undefined;
      for (;;) {
        let holder: OwnedElsewhere;
        try {
          refuseIfClosed(this.closing);
          return await call(local());
        } catch (error) {
          if (!(error instanceof OwnedElsewhere)) throw toWarmboxError(error);
          holder = error;
        }
        try {
          return await this.whileAlive(
            holder,
            this.peerAt(holder)
              .then(remote)
              .then((target) => call(target)),
          );
        } catch (error) {
          deadline ??= Date.now() + this.busyWaitMs;
          if (wasTurnedAway(error, options) && Date.now() < deadline) {
            await delay(RETRY_AFTER_MS);
            continue;
          }
          // A call that may have begun there is not made twice, unless that is harmless.
          const mayRetry =
            options.repeatable && codeOf(error) === 'SERVER_UNAVAILABLE' && !(await this.isAlive(holder));
          if (!mayRetry) throw toWarmboxError(error);
        }
      }
    };
  }

  private peerAt({ url }: OwnedElsewhere): Promise<Warmbox> {
    const peer =
      this.peers.get(url) ??
      import('../client/connect.js').then(({ connect }) => connect({ url, apiKey: this.peerKey() }));
    this.peers.set(url, peer);
    peer.catch(() => this.peers.delete(url));
    return peer;
  }

  private async isAlive({ owner }: OwnedElsewhere): Promise<boolean> {
    return (await this.owner.survey()).alive.has(owner);
  }

  /** A server that has stalled never answers, so its lease is watched meanwhile. */
  private whileAlive<T>(holder: OwnedElsewhere, work: Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const watch = setInterval(async () => {
        if (!this.closing.aborted && (await this.isAlive(holder).catch(() => true))) return;
        clearInterval(watch);
        reject(
          new WarmboxError(
            'SERVER_UNAVAILABLE',
            `The server that held this chat, at ${holder.url}, has stopped answering. Try again.`,
          ),
        );
        this.drop(holder.url);
      }, WATCH_EVERY_MS);
      work.then(resolve, reject).finally(() => clearInterval(watch));
    });
  }

  private drop(url: string): Promise<void> | undefined {
    const peer = this.peers.get(url);
    this.peers.delete(url);
    return peer?.then((box) => box.close()).catch(() => {});
  }

  async close(): Promise<void> {
    await Promise.all([...this.peers.keys()].map((url) => this.drop(url)));
  }
}

export function refuseIfClosed(closing: AbortSignal): void {
  if (closing.aborted) throw new WarmboxError('INVALID_INPUT', 'This warmbox is closed. Open another.');
}
