import { setTimeout as delay } from 'node:timers/promises';
import { WarmboxError } from '../api/errors.js';
import type { Services } from '../lifecycle/services.js';
import { type ChatRef, type ChatRow, findChat, insertChat, updateChat } from '../store/chats.js';
import type { OwnerRow } from '../store/owners.js';
import type { Database } from '../store/schema.js';

const POLL_MS = 25;
/** An owner that is never alive, so that `gc` or the next owner sees to a sandbox that may still be running. */
const DEPARTED = 'departed';

/** The chat is held by a server, which the call should go to. Raised before the call has done anything. */
export class OwnedElsewhere extends WarmboxError {
  constructor(
    readonly owner: string,
    readonly url: string,
  ) {
    super('CHAT_BUSY', `The chat is held by the server at ${url}. Try again.`);
  }
}

export function takenOver(): WarmboxError {
  return new WarmboxError('CHAT_BUSY', 'Another process has taken this chat over. Try again.');
}

/** This process's hold on one chat. Every write through it fails once another process has taken the chat. */
export class Lease {
  private held: ChatRow | undefined;
  private term = 0;
  /** Its last owner died holding it, or its connection broke, so its sandbox may still be running. */
  isInherited = false;

  constructor(
    private readonly services: Services & { busyWaitMs: number },
    private readonly ref: ChatRef,
  ) {}

  get isHeld(): boolean {
    return this.held !== undefined;
  }

  /** Held, with no stall since that was last seen to be so. */
  get isSure(): boolean {
    return this.isHeld && this.term === this.services.owner.term;
  }

  get row(): ChatRow {
    if (!this.held) throw takenOver();
    return this.held;
  }

  /** Whether it is still held. Asks the store only after a stall, or with `always`. */
  async check(always = false): Promise<boolean> {
    const { owner, store } = this.services;
    await owner.confirm();
    if (!this.held || (this.isSure && !always)) return this.isHeld;
    this.term = owner.term;
    const now = await findChat(store.db, this.ref);
    if (now?.key !== this.held?.key || now?.lease !== this.held?.lease) this.held = undefined;
    return this.isHeld;
  }

  /** The live process that holds the chat in this one's place. Raises `OwnedElsewhere` if that is a server. */
  async otherHolder(row: ChatRow | undefined): Promise<OwnerRow | undefined> {
    const { owner } = this.services;
    const holder = row?.owner && row.owner !== owner.id ? (await owner.survey()).alive.get(row.owner) : undefined;
    // A server that was killed and restarted finds its own address here, until its earlier lease runs out.
    if (holder?.url && holder.url !== owner.url) throw new OwnedElsewhere(holder.id, holder.url);
    return holder;
  }

  /** Takes the chat, waiting a bounded time for another process. False if it does not exist and `create` is off. */
  async take(create: boolean, signal?: AbortSignal): Promise<boolean> {
    const { owner, store, background, busyWaitMs } = this.services;
    const deadline = Date.now() + busyWaitMs;
    while (!this.held) {
      await owner.confirm();
      background.closing.throwIfAborted();
      this.term = owner.term;
      const row = await findChat(store.db, this.ref);
      if (!row && !create) return false;
      const holder = await this.otherHolder(row);
      if (holder && Date.now() > deadline) {
        const pid = holder.process.split(' ')[1];
        throw new WarmboxError(
          'CHAT_BUSY',
          `The chat "${this.ref.id}" is held by another process (pid ${pid}). End that process, or share chats through "warmbox serve".`,
        );
      }
      if (holder) await delay(POLL_MS, undefined, { signal });
      else if (!row) this.held = await insertChat(store.db, this.ref, owner.id);
      else {
        this.isInherited = row.owner !== null;
        this.held = await updateChat(store.db, row, { owner: owner.id, lease: row.lease + 1 });
      }
    }
    return true;
  }

  /** Changes the chat's row, and with it whatever `alongside` writes, whole or not at all. */
  async update(change: Partial<ChatRow>, alongside?: (db: Database) => Promise<unknown>): Promise<void> {
    const { row } = this;
    this.held = await this.services.store.db.transaction().execute(async (db) => {
      const updated = await updateChat(db, row, change);
      if (!updated) throw takenOver();
      await alongside?.(db);
      return updated;
    });
  }

  async release(): Promise<void> {
    const { held } = this;
    this.held = undefined;
    if (!held) return;
    const { store, sandboxes } = this.services;
    const mayBeRunning = this.isInherited && held.sandbox !== null && sandboxes.engine.driver.can.outliveOwner;
    await updateChat(store.db, held, { owner: mayBeRunning ? DEPARTED : null, lease: held.lease + 1 });
  }
}
