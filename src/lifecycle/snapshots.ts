import { setTimeout as delay } from 'node:timers/promises';
import { codeOf, messageOf } from '../api/errors.js';
import type { SetupEvent, StepReport } from '../api/results/turn.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { didSucceed, runSetup } from '../setup/run-setup.js';
import type { Sandbox } from '../setup/sandbox.js';
import { newId } from '../store/ids.js';
import { deleteSandbox } from '../store/sandboxes.js';
import { findSnapshots, insertSnapshot, type SnapshotRow, updateSnapshot } from '../store/snapshots.js';
import { abortable } from './abortable.js';
import { Progress } from './progress.js';
import type { Services } from './services.js';
import { whyNotRestartable, whyUnfit } from './set-up-ahead.js';

const REBUILD_AFTER_MS = 24 * 3600_000;
const RETRY_FAILED_AFTER_MS = 5 * 60_000;

export type SnapshotOutcome = { id: string; steps: StepReport[] } | { id?: undefined; refusal: string };

export type ObtainOptions = {
  signal?: AbortSignal;
  onEvent?: (event: SetupEvent) => void;
  /** No chat waits for it yet. */
  background?: boolean;
  /** Try again although the last build was refused. */
  retry?: boolean;
};

type Build = { done: Promise<SnapshotRow | undefined>; progress: Progress; isWanted: boolean; sandbox?: Sandbox };

export function stepsOf(row: { steps: string | null }): StepReport[] {
  return JSON.parse(row.steps ?? '[]');
}

function restored(step: StepReport): StepReport {
  return { ...step, status: 'restored', reason: 'from the snapshot', durationMs: 0 };
}

function outcomeOf(row: SnapshotRow): SnapshotOutcome {
  return row.status === 'ready' ? { id: row.id, steps: stepsOf(row).map(restored) } : { refusal: row.reason };
}

/** Whether the newest finished build is old enough for another. A failure may have been the network's. */
function isDue(row: SnapshotRow | undefined): boolean {
  if (!row) return true;
  const leftAProcess = stepsOf(row).length > 0 && stepsOf(row).every(didSucceed);
  return (
    Date.now() - row.createdAt > (row.status === 'ready' || leftAProcess ? REBUILD_AFTER_MS : RETRY_FAILED_AFTER_MS)
  );
}

/** One snapshot for each resolved app, and one build of it, however many chats and processes ask. */
export class Snapshots {
  private readonly builds = new Map<string, Build>();

  constructor(private readonly services: Services) {}

  /** Why this app can have none at all, if it cannot. */
  get unsupported(): string | undefined {
    const { driver } = this.services.sandboxes.engine;
    return driver.can.snapshot ? undefined : `the ${driver.name} driver makes no snapshots`;
  }

  async obtain(app: ResolvedApp, options: ObtainOptions): Promise<SnapshotOutcome> {
    if (this.unsupported) return { refusal: this.unsupported };
    const rows = await findSnapshots(this.services.store.db, app.snapshotKey);
    const ready = rows.find(({ status }) => status === 'ready');
    const newest = rows.find(({ status }) => status !== 'building');
    if (ready) {
      if (isDue(newest)) this.services.background.run(this.join(app, newest, false).done);
      return outcomeOf(ready);
    }
    if (newest && !options.retry && !isDue(newest)) return outcomeOf(newest);

    const build = this.join(app, newest, !options.background);
    const row = await build.progress.follow(abortable(build.done, options.signal), options.onEvent);
    return row ? outcomeOf(row) : { refusal: 'its build was interrupted' };
  }

  /** Stops offering a snapshot whose files are gone, so that the next chat builds another. */
  async withdraw(id: string, cause: unknown): Promise<void> {
    if (codeOf(cause) !== 'NOT_FOUND') return;
    await updateSnapshot(this.services.store.db, id, { status: 'refused', reason: messageOf(cause), createdAt: 0 });
  }

  /** A chat has come to wait for this app's build, through a spare. */
  hurry(app: ResolvedApp): void {
    const build = this.builds.get(app.snapshotKey);
    if (!build || build.isWanted) return;
    build.isWanted = true;
    if (build.sandbox) this.services.background.run(build.sandbox.promote());
  }

  private join(app: ResolvedApp, newest: SnapshotRow | undefined, isWanted: boolean): Build {
    const running = this.builds.get(app.snapshotKey);
    if (running && isWanted) this.hurry(app);
    if (running) return running;
    const build: Build = { progress: new Progress(), isWanted, done: Promise.resolve(undefined) };
    build.done = this.buildOnce(app, newest, build).finally(() => this.builds.delete(app.snapshotKey));
    this.builds.set(app.snapshotKey, build);
    // Its waiters are told of a failure. This is only so that closing waits for it.
    this.services.background.run(build.done.catch(() => {}));
    return build;
  }

  /** Builds what follows `previous`, or waits for the process that is doing so. */
  private async buildOnce(
    app: ResolvedApp,
    previous: SnapshotRow | undefined,
    build: Build,
  ): Promise<SnapshotRow | undefined> {
    const { store, owner, background } = this.services;
    for (;;) {
      await owner.confirm();
      const known = new Set((await findSnapshots(store.db, app.snapshotKey)).map(({ id }) => id));
      const { alive } = await owner.survey();
      const row = await store.exclusively(async (db) => {
        const newer = (await findSnapshots(db, app.snapshotKey)).find((other) =>
          other.status === 'building'
            ? other.owner !== owner.id && (alive.has(other.owner ?? '') || !known.has(other.id))
            : other.createdAt > (previous?.createdAt ?? 0),
        );
        if (newer) return newer;
        const own = { id: newId(), app: app.id, key: app.snapshotKey, owner: owner.id, steps: '[]', reason: '' };
        const building: SnapshotRow = { ...own, status: 'building', createdAt: Date.now() };
        await insertSnapshot(db, building);
        return building;
      });
      if (row.status !== 'building') return row;
      if (row.owner === owner.id) return this.build(app, row.id, build);
      await delay(100, undefined, { signal: background.closing });
    }
  }

  private async build(app: ResolvedApp, id: string, build: Build): Promise<SnapshotRow | undefined> {
    const { store, sandboxes, background } = this.services;
    const failure = new AbortController();
    const steps: StepReport[] = [];
    const onEvent = (event: SetupEvent): void => {
      const ended = event.type === 'step-end' ? event.step : undefined;
      if (ended) steps.push(ended);
      if (ended && !didSucceed(ended)) failure.abort();
      build.progress.emit(ended && didSucceed(ended) ? { type: 'step-end', step: restored(ended) } : event);
    };
    const finish = (status: 'ready' | 'refused', reason = ''): Promise<SnapshotRow | undefined> =>
      updateSnapshot(store.db, id, {
        status,
        reason,
        owner: null,
        steps: JSON.stringify(steps),
        createdAt: Date.now(),
      });

    try {
      const sandbox = await sandboxes.create(app, { lease: 0, background: !build.isWanted });
      build.sandbox = sandbox;
      if (build.isWanted) await sandbox.promote();
      const signal = AbortSignal.any([background.closing, failure.signal]);
      await runSetup({ sandbox, app, blobs: store.blobs, signal, onEvent }).catch((error: unknown) => {
        if (!failure.signal.aborted) throw error;
      });
      const refusal = whyUnfit(sandbox, app, steps) ?? whyNotRestartable(sandbox, app);
      if (refusal) return await finish('refused', refusal);
      await sandbox.stop();
      await sandboxes.engine.driver.snapshot(sandbox.id, id);
      build.sandbox = undefined;
      await deleteSandbox(store.db, sandbox.id);
      return await finish('ready');
    } catch (error) {
      // A build that this process abandons is left to the next one, which sees that its owner has gone.
      if (background.closing.aborted) throw error;
      steps.length = 0;
      return await finish('refused', messageOf(error));
    } finally {
      if (build.sandbox) background.run(sandboxes.discard(build.sandbox));
    }
  }
}
