import { messageOf } from '../api/errors.js';
import type { SetupEvent, StartKind, StepReport } from '../api/results/turn.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import type { Sandbox } from '../setup/sandbox.js';
import type { Sandboxes, StartOptions } from './sandboxes.js';
import type { Snapshots } from './snapshots.js';

/** A sandbox for a chat, with how its steps ended before the chat had it. */
export type Obtained = { sandbox: Sandbox; start: StartKind; steps: StepReport[]; warnings: string[] };

export type Waiting = { signal?: AbortSignal; onEvent?: (event: SetupEvent) => void };

export async function coldSandbox(sandboxes: Sandboxes, app: ResolvedApp, options: StartOptions): Promise<Obtained> {
  return { sandbox: await sandboxes.create(app, options), start: 'cold', steps: [], warnings: [] };
}

/** From the app's snapshot if it has or can have one, else cold. */
export async function newSandbox(
  { sandboxes, snapshots }: { sandboxes: Sandboxes; snapshots: Snapshots },
  app: ResolvedApp,
  options: StartOptions & Waiting,
): Promise<Obtained> {
  if (!app.settings.snapshot) return coldSandbox(sandboxes, app, options);
  const snapshot = await snapshots.obtain(app, options);
  let refusal = snapshot.id === undefined ? snapshot.refusal : '';
  if (snapshot.id !== undefined) {
    try {
      const sandbox = await sandboxes.create(app, { ...options, snapshot: snapshot.id });
      return { sandbox, start: 'snapshot', steps: snapshot.steps, warnings: [] };
    } catch (error) {
      // It may have been collected or deleted a moment ago. If the fault is the driver's, the cold start raises it.
      refusal = `it could not be started (${messageOf(error)})`;
      await snapshots.withdraw(snapshot.id, error);
    }
  }
  const warnings = [`No snapshot was used, so this chat ran its own steps: ${refusal}.`];
  return { ...(await coldSandbox(sandboxes, app, options)), warnings };
}
