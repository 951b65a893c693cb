import type { TurnReport } from '../api/results/turn.js';
import type { Background } from '../lifecycle/background.js';
import { didSucceed } from '../setup/run-setup.js';
import type { ChatRow } from '../store/chats.js';
import type { Store } from '../store/store.js';
import { type ChatUse, recordUses } from '../store/turns.js';

const FLUSH_AFTER_MS = 20;

/** Writes history and last use. What changes nothing in a sandbox is written in batches, a moment after it returns. */
export class Journal {
  private pending = new Map<string, ChatUse>();
  private writing: Promise<unknown> = Promise.resolve();
  private timer: NodeJS.Timeout | undefined;
  readonly listeners: ((report: TurnReport) => void)[] = [];

  constructor(
    private readonly store: Store,
    private readonly background: Background,
  ) {}

  touch({ key }: ChatRow): ChatUse {
    const use = this.pending.get(key) ?? { lastUsedAt: 0, turns: [], savedMs: 0 };
    use.lastUsedAt = Date.now();
    this.pending.set(key, use);
    this.timer ??= setTimeout(() => this.background.run(this.flush()), FLUSH_AFTER_MS);
    return use;
  }

  async addTurn(chat: ChatRow, report: TurnReport): Promise<void> {
    const { id, at, start, durationMs, savedMs, steps } = report;
    const use = this.touch(chat);
    use.turns.push({ id, chat: chat.key, app: chat.app, at, start, durationMs, report: JSON.stringify(report) });
    use.savedMs += savedMs;
    use.failingTurn = steps.every(didSucceed) ? null : id;
    for (const listener of this.listeners) listener(report);
    // Another replica may be asked for the history the moment that this turn returns.
    if (!this.store.shared && steps.every(({ status }) => status === 'skipped' || status === 'restored')) return;
    // The turn has happened, whether or not there is room to say so.
    await this.flush().catch(this.background.report);
  }

  flush(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    const write = this.writing.then(async () => {
      const uses = this.pending;
      this.pending = new Map();
      if (uses.size > 0) await this.store.db.transaction().execute((db) => recordUses(db, uses));
    });
    this.writing = write.catch(() => {});
    return write;
  }
}
