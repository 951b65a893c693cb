import type { SetupEvent } from '../api/results/turn.js';

const MAX_LOG_EVENTS = 200;

/** The events of a setup that runs ahead of time, so that a chat that comes to wait for it sees it from the start. */
export class Progress {
  private readonly past: SetupEvent[] = [];
  private readonly listeners = new Set<(event: SetupEvent) => void>();
  private logEvents = 0;

  readonly emit = (event: SetupEvent): void => {
    this.past.push(event);
    if (event.type === 'step-log' && ++this.logEvents > MAX_LOG_EVENTS) {
      this.past.splice(
        this.past.findIndex(({ type }) => type === 'step-log'),
        1,
      );
    }
    for (const listener of this.listeners) listener(event);
  };

  /** Tells `listener` of all that has happened, and of what happens until `work` settles. */
  async follow<T>(work: Promise<T>, listener: ((event: SetupEvent) => void) | undefined): Promise<T> {
    if (!listener) return work;
    for (const event of this.past) listener(event);
    this.listeners.add(listener);
    return work.finally(() => this.listeners.delete(listener));
  }
}
