import { codeOf } from '../api/errors.js';
import type { GcReport } from '../api/results/system.js';
import { SPARE_LIFE_MS } from '../lifecycle/spare.js';
import { type ChatRow, chatsToReview } from '../store/chats.js';
import { deleteOwner } from '../store/owners.js';
import { deleteUnassigned, sandboxIds, unassignedSandboxes } from '../store/sandboxes.js';
import { deleteUnusedSnapshot, findSnapshots } from '../store/snapshots.js';
import { markCollected, pruneTurns } from '../store/turns.js';
import { DRAFT_APP } from './chat-ref.js';
import { erase } from './erase.js';
import { reclaim } from './reclaim.js';
import type { ChatServices } from './session.js';
import type { Sessions } from './sessions.js';
import { sleep } from './sleep.js';

const TURNS_KEPT = 2000;
// A temporary chat has no owner between being made and its first turn.
const TEMPORARY_GRACE_MS = 60_000;

export type GcPolicy = { reclaimAfterMs: number; idleMs: number };

/** A resource is read before the owners, so that an owner that is missing from them is one that has gone. */
async function liveOwners({ owner }: ChatServices): Promise<Map<string, unknown>> {
  return (await owner.survey()).alive;
}

async function reviewChats(sessions: Sessions, { reclaimAfterMs, idleMs }: GcPolicy): Promise<number> {
  const { store, background, sandboxes } = sessions.services;
  const isDue = (row: ChatRow): boolean =>
    row.sandbox !== null && row.app !== DRAFT_APP && row.lastUsedAt < Date.now() - reclaimAfterMs;
  const rows = await chatsToReview(store.db, Date.now() - reclaimAfterMs);
  const alive = await liveOwners(sessions.services);
  let reclaimed = 0;
  for (const row of rows) {
    const ref = { app: row.app, id: row.id };
    if (background.closing.aborted || sessions.isInUse(ref) || (row.owner !== null && alive.has(row.owner))) continue;
    const unusedMs = Date.now() - row.lastUsedAt;
    const collect = sessions.use(ref, async (session) => {
      if (row.temporary) {
        if (row.owner !== null || unusedMs > TEMPORARY_GRACE_MS) await erase(session, true);
      } else if (isDue(row)) {
        await session.inTurn(async () => {
          if (!(await session.hold(false)) || !isDue(session.lease.row) || session.users > 1) return;
          await reclaim(session, await session.resolveApp());
          reclaimed++;
        });
      } else if (!sandboxes.engine.driver.can.outliveOwner || unusedMs > idleMs) await sleep(session);
    });
    // One chat's trouble must not keep the others' rubbish.
    await collect.catch(
      (error: Error) => codeOf(error) === 'CHAT_BUSY' || background.closing.aborted || background.report(error),
    );
  }
  return reclaimed;
}

async function collectSandboxes(services: ChatServices, held: string[]): Promise<number> {
  const { store, sandboxes } = services;
  const unassigned = await unassignedSandboxes(store.db);
  const alive = await liveOwners(services);
  for (const row of unassigned) {
    if (row.owner === null ? Date.now() - row.createdAt > SPARE_LIFE_MS : !alive.has(row.owner))
      await deleteUnassigned(store.db, row);
  }
  const known = await sandboxIds(store.db);
  const rubbish = held.filter((id) => !known.has(id));
  for (const id of rubbish) await sandboxes.engine.driver.remove(id);
  return rubbish.length;
}

async function collectSnapshots(services: ChatServices, held: string[]): Promise<number> {
  const { store, apps, sandboxes } = services;
  const rows = await findSnapshots(store.db);
  const alive = await liveOwners(services);
  const served = new Set<string>();
  for (const row of rows) {
    const app = await apps.resolveIfAny(row.app);
    const isCurrent = app?.settings.snapshot && app.snapshotKey === row.key && !served.has(row.key);
    if (row.status === 'ready') served.add(row.key);
    if (row.status === 'building' ? alive.has(row.owner ?? '') : isCurrent) continue;
    // PostgreSQL refuses if a sandbox has come to stand on it this very moment.
    await deleteUnusedSnapshot(store.db, row).catch(
      (error: unknown) => codeOf(error) === '23503' || Promise.reject(error),
    );
  }
  const known = new Set((await findSnapshots(store.db)).map(({ id }) => id));
  const rubbish = held.filter((id) => !known.has(id));
  for (const id of rubbish) await sandboxes.engine.driver.removeSnapshot(id);
  return rubbish.length;
}

/** Reclaims idle chats, and removes what nothing needs any more. Safe while any process is at work. */
export async function collectGarbage(sessions: Sessions, policy: GcPolicy): Promise<GcReport> {
  const { services } = sessions;
  const { store, owner, journal, library } = services;
  const { driver } = services.sandboxes.engine;
  await journal.flush();
  await markCollected(store.db);
  const { dead } = await owner.survey();
  const reclaimed = await reviewChats(sessions, policy);
  // Listed before the rows are read: a row is always written before its sandbox or snapshot exists.
  const held = await driver.list();
  const sandboxes = await collectSandboxes(services, held.sandboxes);
  const snapshots = await collectSnapshots(services, held.snapshots);
  const versions = await library.collect();
  await store.blobs.collect();
  await pruneTurns(store.db, TURNS_KEPT);
  await driver.sweep();
  // A dead owner's row is what tells the next process to collect, so it stays if this one was cut short.
  if (!services.background.closing.aborted) for (const row of dead) await deleteOwner(store.db, row);
  await store.shrink();
  return { sandboxes, snapshots, versions, reclaimed };
}
