import type { AppStatus } from '../api/results/app.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { didSucceed } from '../setup/run-setup.js';
import { findSpares } from '../store/sandboxes.js';
import { findSnapshots } from '../store/snapshots.js';
import { latestStarts } from '../store/turns.js';
import { stepsOf } from './snapshots.js';
import { SPARE_LIFE_MS, type SpareServices } from './spare.js';
import type { SparePool } from './spare-pool.js';

/** Ready spares in all processes, and those left asleep: of one app, or of all. */
export async function countReadySpares({ store, owner }: SpareServices, app?: ResolvedApp): Promise<number> {
  const { alive } = await owner.survey();
  const rows = await findSpares(store.db, app?.fingerprint);
  return rows.filter(
    (row) => (row.owner === null || alive.has(row.owner)) && Date.now() - row.createdAt < SPARE_LIFE_MS,
  ).length;
}

/** What the app's next new chat will cost, and why. */
export async function appStatus(services: SpareServices & { spares: SparePool }, app: ResolvedApp): Promise<AppStatus> {
  const { store, snapshots, owner } = services;
  const spares = { ready: await countReadySpares(services, app), wanted: services.spares.wantedBy(app) };
  const { alive } = await owner.survey();
  const rows = app.settings.snapshot ? await findSnapshots(store.db, app.snapshotKey) : [];
  const row =
    rows.find(({ status }) => status === 'ready') ?? rows.find((row) => row.owner === null || alive.has(row.owner));
  const snapshot = app.settings.snapshot ? (snapshots.unsupported ? 'refused' : (row?.status ?? 'missing')) : 'off';
  const failure = services.spares.failureOf(app);

  const start = spares.ready > 0 ? 'spare' : snapshot === 'ready' ? 'snapshot' : 'cold';
  const count = app.steps.length;
  const cold = [
    count === 0
      ? 'A new chat starts a sandbox and has no step to run.'
      : `A new chat waits for ${count === 1 ? 'one step' : `${count} steps`}.`,
    spares.wanted === 0 && 'No spares are kept.',
    spares.wanted > 0 &&
      (failure ? `No spare could be made: ${failure.reason}.` : 'No spare is ready; warm the app to make one.'),
    {
      off: 'Snapshots are off.',
      missing: 'The first one builds the snapshot; warm the app to build it now.',
      building: 'The snapshot is being built.',
      refused: `No snapshot could be made: ${snapshots.unsupported ?? row?.reason}.`,
      ready: '',
    }[snapshot],
  ];
  const reason = {
    spare: 'A spare is set up and waiting, so a new chat runs no step.',
    snapshot: 'A new chat wakes a private copy of the snapshot and runs no step.',
    cold: cold.filter(Boolean).join(' '),
  }[start];

  const recent = (await latestStarts(store.db, start, 15, app.id))
    .map(({ durationMs }) => durationMs)
    .sort((a, b) => a - b);
  const expectedMs = recent[recent.length >> 1];
  const steps = row?.status === 'refused' ? stepsOf(row) : (failure?.steps ?? []);
  const failedSteps = steps.filter((step) => !didSucceed(step));
  return { start, reason, ...(expectedMs !== undefined && { expectedMs }), spares, snapshot, failedSteps };
}
