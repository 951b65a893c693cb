import { messageOf } from '../api/errors.js';
import type { SetupEvent, StepReport } from '../api/results/turn.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { didSucceed, runSetup } from '../setup/run-setup.js';
import type { Sandbox } from '../setup/sandbox.js';
import { findSpares, takeSleepingSpare, updateSandbox } from '../store/sandboxes.js';
import { abortable } from './abortable.js';
import { newSandbox, type Obtained, type Waiting } from './new-sandbox.js';
import { Progress } from './progress.js';
import type { Services } from './services.js';
import { whyNotRestartable, whyUnfit } from './set-up-ahead.js';
import { type Snapshots, stepsOf } from './snapshots.js';

export const SPARE_LIFE_MS = 15 * 60_000;

export type SpareServices = Services & { snapshots: Snapshots };
export type SpareFailure = { reason: string; steps: StepReport[] };

/** One sandbox that is set up ahead of time, for exactly one chat. */
export class Spare {
  /** Settles when setup ends: with why it is of no use, if it is not. */
  readonly settled: Promise<SpareFailure | undefined>;
  private ready: Obtained | undefined;
  private sandbox: Sandbox | undefined;
  private bornAt = Date.now();
  private isTaken = false;
  private readonly progress = new Progress();
  private readonly abandon = new AbortController();

  constructor(
    private readonly services: SpareServices,
    readonly app: ResolvedApp,
  ) {
    this.settled = this.setUp();
  }

  get isReady(): boolean {
    return this.ready !== undefined;
  }

  isFitFor(app: ResolvedApp): boolean {
    const isLost = this.abandon.signal.aborted || this.ready?.sandbox.guest.isClosed;
    return !isLost && app.fingerprint === this.app.fingerprint && Date.now() - this.bornAt < SPARE_LIFE_MS;
  }

  /** One that an earlier process left asleep, such as `warmbox app warm`. */
  private async adopt(): Promise<Obtained | undefined> {
    const { store, owner, sandboxes } = this.services;
    await owner.confirm();
    for (const row of await findSpares(store.db, this.app.fingerprint)) {
      if (Date.now() - row.createdAt >= SPARE_LIFE_MS || !(await takeSleepingSpare(store.db, row.id, owner.id)))
        continue;
      const sandbox = await sandboxes
        .start(row, this.app, { lease: 0, background: !this.isTaken })
        .catch(() => sandboxes.remove(row.id));
      if (!sandbox) continue;
      this.bornAt = row.createdAt;
      return { sandbox, start: 'spare', steps: stepsOf(row), warnings: [] };
    }
    return undefined;
  }

  private async setUp(): Promise<SpareFailure | undefined> {
    const { app, services } = this;
    const { signal } = this.abandon;
    const steps: StepReport[] = [];
    const onEvent = (event: SetupEvent): void => {
      this.progress.emit(event);
      if (event.type !== 'step-end') return;
      steps.push(event.step);
      // Once a chat has it, it is that chat's own sandbox, and a failure is that chat's own.
      if (!didSucceed(event.step) && !this.isTaken) this.abandon.abort();
    };
    try {
      const options = { lease: 0, background: !this.isTaken, signal, onEvent: this.progress.emit };
      const obtained = (await this.adopt()) ?? (await newSandbox(services, app, options));
      const { sandbox } = obtained;
      this.sandbox = sandbox;
      if (this.isTaken) await sandbox.promote();
      const result = await runSetup({
        sandbox,
        app,
        blobs: services.store.blobs,
        signal,
        onEvent,
        earlier: obtained.steps,
      });
      const reason = this.isTaken ? undefined : whyUnfit(sandbox, app, steps);
      if (reason) return { reason, steps };
      signal.throwIfAborted();
      await updateSandbox(services.store.db, sandbox.id, services.owner.id, { spareFor: app.fingerprint });
      const start = this.isTaken && obtained.start === 'snapshot' ? 'snapshot' : 'spare';
      this.ready = { sandbox, start, steps, warnings: [...obtained.warnings, ...result.warnings] };
      return undefined;
    } catch (error) {
      const failed = this.sandbox && !steps.every(didSucceed) && whyUnfit(this.sandbox, app, steps);
      return { reason: failed || messageOf(error), steps };
    }
  }

  /** Hands it over, waiting for a setup that is under way. Undefined if that breaks down. */
  async take({ signal, onEvent }: Waiting): Promise<Obtained | undefined> {
    const { background, snapshots } = this.services;
    this.isTaken = true;
    try {
      snapshots.hurry(this.app);
      await this.sandbox?.promote();
      if (!this.ready) await this.progress.follow(abortable(this.settled, signal), onEvent);
      return this.ready;
    } finally {
      if (!this.ready) background.run(this.drop());
    }
  }

  async drop(): Promise<void> {
    this.abandon.abort();
    await this.settled;
    if (this.sandbox) await this.services.sandboxes.discard(this.sandbox);
  }

  /** Leaves it asleep for the next process, if it is ready and sleep takes nothing from it. */
  async leave(): Promise<void> {
    const { store, owner, sandboxes } = this.services;
    const { ready } = this;
    if (!ready || !sandboxes.engine.driver.can.keepSoftware || whyNotRestartable(ready.sandbox, this.app))
      return this.drop();
    await ready.sandbox.stop();
    await updateSandbox(store.db, ready.sandbox.id, owner.id, { owner: null, steps: JSON.stringify(ready.steps) });
  }
}
