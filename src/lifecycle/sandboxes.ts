import { cancelled } from '../api/errors.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { type Engine, Sandbox } from '../setup/sandbox.js';
import { newId } from '../store/ids.js';
import { deleteSandbox, insertSandbox, type SandboxRow } from '../store/sandboxes.js';
import type { Store } from '../store/store.js';
import type { Background } from './background.js';
import type { Owner } from './owner.js';

export type StartOptions = { lease: number; background: boolean };

/**
 * Makes and deletes sandboxes. A row is written before its sandbox exists and deleted before it goes, so after a crash
 * whatever a driver holds without a row is rubbish.
 */
export class Sandboxes {
  constructor(
    readonly engine: Engine,
    private readonly store: Store,
    private readonly owner: Owner,
    private readonly background: Background,
  ) {}

  /** A new sandbox that belongs to this process until a chat takes it. */
  async create(app: ResolvedApp, options: StartOptions & { snapshot?: string }): Promise<Sandbox> {
    await this.owner.confirm();
    const row: SandboxRow = {
      id: newId(),
      owner: this.owner.id,
      snapshot: options.snapshot ?? null,
      image: app.settings.image ?? null,
      mark: null,
      spareFor: null,
      steps: null,
      createdAt: Date.now(),
    };
    await insertSandbox(this.store.db, row);
    try {
      return await this.start(row, app, options, true);
    } catch (error) {
      await this.remove(row.id).catch(() => {});
      throw error;
    }
  }

  async start(
    row: SandboxRow,
    app: ResolvedApp,
    { lease, background }: StartOptions,
    create = false,
  ): Promise<Sandbox> {
    const { closing } = this.background;
    closing.throwIfAborted();
    const origin = { snapshot: row.snapshot ?? undefined, image: row.image ?? undefined };
    const spec = { id: row.id, create, ...origin, limits: app.settings.limits, lease, background };
    const sandbox = await Sandbox.start(this.engine, spec, app);
    if (!closing.aborted) return sandbox;
    await sandbox.stop();
    throw cancelled();
  }

  async remove(id: string): Promise<void> {
    await deleteSandbox(this.store.db, id);
    await this.engine.driver.remove(id);
  }

  async discard(sandbox: Sandbox): Promise<void> {
    await sandbox.stop();
    await this.remove(sandbox.id);
  }
}
