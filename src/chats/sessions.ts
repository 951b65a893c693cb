import type { ChatRef } from '../store/chats.js';
import { type ChatServices, Session } from './session.js';

export type SleepPolicy = { idleMs: number; maxAwake: number };

/** The chats that this process is working on. It puts idle ones to sleep, and gives their leases back. */
export class Sessions {
  private readonly all = new Map<string, Session>();
  /** The least recently used first. */
  private readonly awake = new Set<Session>();
  private readonly retirements = new Set<Promise<void>>();

  constructor(
    readonly services: ChatServices,
    private readonly policy: SleepPolicy,
  ) {}

  get awakeCount(): number {
    return this.awake.size;
  }

  isInUse(ref: ChatRef): boolean {
    return this.all.has(keyOf(ref));
  }

  /** Runs `work` on the chat, which is not idle meanwhile. */
  async use<T>(ref: ChatRef, work: (session: Session) => Promise<T>): Promise<T> {
    this.services.background.closing.throwIfAborted();
    const session = this.all.get(keyOf(ref)) ?? new Session(this.services, ref);
    this.all.set(keyOf(ref), session);
    session.users++;
    try {
      return await work(session);
    } finally {
      const retiring = this.leave(session);
      if (retiring) await retiring;
    }
  }

  /** Keeps a chat that is in use from idling until `work` settles, after the call that started it has returned. */
  keepAwake(session: Session, work: Promise<unknown>): void {
    session.users++;
    const leave = (): Promise<void> | undefined => this.leave(session);
    this.services.background.run(work.then(leave, leave));
  }

  private leave(session: Session): Promise<void> | undefined {
    session.users--;
    this.awake.delete(session);
    if (!session.awake) return session.users === 0 ? this.retire(session) : undefined;
    this.awake.add(session);
    if (this.services.background.closing.aborted) return session.users === 0 ? this.retire(session) : undefined;
    if (session.lease.isHeld) this.services.journal.touch(session.lease.row);
    session.idleTimer ??= setTimeout(() => this.sleepIfIdle(session), this.policy.idleMs).unref();
    session.idleTimer.refresh();
    for (const oldest of this.awake) {
      // The one just used is spared: its turn's commands are about to come.
      if (this.awake.size <= this.policy.maxAwake || oldest === session) break;
      this.sleepIfIdle(oldest);
    }
    return undefined;
  }

  private sleepIfIdle(session: Session): void {
    if (session.users > 0) return;
    this.awake.delete(session);
    this.services.background.run(this.retire(session));
  }

  /** Sleeps it and lets go of it, unless a call has come for it meanwhile. */
  private retire(session: Session): Promise<void> {
    const retirement = session
      .inTurn(async () => {
        if (session.users > 0) return;
        clearTimeout(session.idleTimer);
        session.idleTimer = undefined;
        try {
          await session.letGo();
          await session.lease.release();
        } finally {
          this.awake.delete(session);
          if (session.users === 0 && this.all.get(keyOf(session.ref)) === session) this.all.delete(keyOf(session.ref));
        }
      })
      .catch(this.services.background.report)
      .finally(() => this.retirements.delete(retirement));
    this.retirements.add(retirement);
    return retirement;
  }

  /** Call once `background.closing` has aborted. Stopping the sandboxes ends the calls that are using them. */
  async close(): Promise<void> {
    await Promise.all(
      [...this.all.values()].map(async (session) => {
        session.interrupt();
        await session.stopSandbox().catch(this.services.background.report);
        await session.inTurn(async () => {
          await session.letGo();
          await session.lease.release();
        });
        clearTimeout(session.idleTimer);
      }),
    );
    await Promise.all(this.retirements);
  }
}

function keyOf({ app, id }: ChatRef): string {
  return `${app}/${id}`;
}
