import type { ResolvedApp } from '../apps/resolved-app.js';
import { findSpares } from '../store/sandboxes.js';
import { abortable } from './abortable.js';
import type { Obtained, Waiting } from './new-sandbox.js';
import { SPARE_LIFE_MS, Spare, type SpareFailure, type SpareServices } from './spare.js';

const KEEP_FOR_MS = 30 * 60_000;
const RETRY_FAILED_AFTER_MS = 5 * 60_000;
const REVIEW_EVERY_MS = 2000;
// The chat that has just taken a spare gets its first output before its replacement starts.
const REFILL_AFTER_MS = 50;

type Shelf = { spares: Spare[]; wantedAt: number; failure?: SpareFailure & { fingerprint: string; at: number } };

/** Keeps spares for the apps that have had a new chat lately, or were warmed by hand. */
export class SparePool {
  private readonly shelves = new Map<string, Shelf>();
  private timer: NodeJS.Timeout | undefined;
  private reviewAt = Number.POSITIVE_INFINITY;

  constructor(
    private readonly services: SpareServices,
    private readonly defaultCount: number,
  ) {
    services.store.onChange(() => this.reviewIn(0));
  }

  wantedBy(app: ResolvedApp): number {
    // An app whose id starts with "_" has one chat.
    return app.id.startsWith('_') ? 0 : (app.settings.spares ?? this.defaultCount);
  }

  get readyCount(): number {
    return [...this.shelves.values()].flatMap(({ spares }) => spares).filter(({ isReady }) => isReady).length;
  }

  failureOf(app: ResolvedApp): SpareFailure | undefined {
    const failure = this.shelves.get(app.id)?.failure;
    return failure?.fingerprint === app.fingerprint && Date.now() - failure.at < RETRY_FAILED_AFTER_MS
      ? failure
      : undefined;
  }

  private want(app: ResolvedApp): Shelf {
    const shelf = this.shelves.get(app.id) ?? { spares: [], wantedAt: 0 };
    shelf.wantedAt = Date.now();
    this.shelves.set(app.id, shelf);
    return shelf;
  }

  /** A spare for a new chat: a ready one, else the one that is being set up, else one that was left asleep. */
  async take(app: ResolvedApp, waiting: Waiting): Promise<Obtained | undefined> {
    if (this.wantedBy(app) === 0) return undefined;
    const shelf = this.want(app);
    this.reviewIn(REFILL_AFTER_MS);
    const fit = shelf.spares.filter((spare) => spare.isFitFor(app));
    const spare = fit.find(({ isReady }) => isReady) ?? fit[0];
    if (spare) {
      shelf.spares.splice(shelf.spares.indexOf(spare), 1);
      return spare.take(waiting);
    }
    const rows = await findSpares(this.services.store.db, app.fingerprint);
    const anyAsleep = rows.some(({ owner, createdAt }) => owner === null && Date.now() - createdAt < SPARE_LIFE_MS);
    return anyAsleep ? new Spare(this.services, app).take(waiting) : undefined;
  }

  /** Resolves when the app's spares are ready, or one has failed. */
  async warm(id: string, signal?: AbortSignal): Promise<void> {
    const shelf = this.want(await this.services.apps.resolve(id));
    shelf.failure = undefined;
    for (;;) {
      const filling = await this.tend(id, shelf);
      if (!filling) return this.reviewIn(REVIEW_EVERY_MS);
      await abortable(filling.settled, signal);
    }
  }

  private reviewIn(ms: number): void {
    const { background } = this.services;
    if (this.shelves.size === 0 || background.closing.aborted || this.reviewAt <= Date.now() + ms) return;
    clearTimeout(this.timer);
    this.reviewAt = Date.now() + ms;
    this.timer = setTimeout(() => {
      this.reviewAt = Number.POSITIVE_INFINITY;
      // Other processes' changes, and age, are only seen by looking.
      this.reviewIn(REVIEW_EVERY_MS);
      for (const [id, shelf] of this.shelves) background.run(this.tend(id, shelf));
    }, ms).unref();
  }

  /** Drops the spares that no longer fit, and starts one if one is missing. Returns the one that is being set up. */
  private async tend(id: string, shelf: Shelf): Promise<Spare | undefined> {
    const { apps, background } = this.services;
    const app = await apps.resolveIfAny(id);
    if (background.closing.aborted || this.shelves.get(id) !== shelf) return undefined;
    const wanted = app && Date.now() - shelf.wantedAt < KEEP_FOR_MS ? this.wantedBy(app) : 0;
    const kept = app ? shelf.spares.filter((spare) => spare.isFitFor(app)).slice(0, wanted) : [];
    for (const spare of shelf.spares) if (!kept.includes(spare)) background.run(spare.drop());
    shelf.spares = kept;
    if (wanted === 0) this.shelves.delete(id);
    const filling = kept.find(({ isReady }) => !isReady);
    // One at a time for each app: filling must not crowd out live turns.
    if (filling || !app || kept.length >= wanted || this.failureOf(app)) return filling;

    const spare = new Spare(this.services, app);
    shelf.spares.push(spare);
    background.run(
      spare.settled.then((failure) => {
        this.reviewIn(0);
        if (!failure || !shelf.spares.includes(spare)) return undefined;
        shelf.spares.splice(shelf.spares.indexOf(spare), 1);
        shelf.failure = { ...failure, fingerprint: app.fingerprint, at: Date.now() };
        return spare.drop();
      }),
    );
    return spare;
  }

  async close(): Promise<void> {
    clearTimeout(this.timer);
    const spares = [...this.shelves.values()].flatMap((shelf) => shelf.spares.splice(0));
    await Promise.all(spares.map((spare) => spare.leave()));
  }
}
