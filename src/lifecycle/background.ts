import { toWarmboxError } from '../api/errors.js';

/** Work that no caller waits for. Closing waits for it, and its failures are reported once. */
export class Background {
  private readonly tasks = new Set<Promise<unknown>>();
  private readonly controller = new AbortController();
  /** Aborted when the warmbox starts to close. */
  readonly closing = this.controller.signal;

  constructor(readonly report: (error: Error) => void) {}

  run(work: Promise<unknown>): void {
    const task = work
      .catch((error: unknown) => this.closing.aborted || this.report(toWarmboxError(error)))
      .finally(() => this.tasks.delete(task));
    this.tasks.add(task);
  }

  beginClosing(): void {
    this.controller.abort();
  }

  async settle(): Promise<void> {
    while (this.tasks.size > 0) await Promise.all(this.tasks);
  }
}
