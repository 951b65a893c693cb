import { codeOf, WarmboxError } from '../api/errors.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { streamOfCall } from '../setup/stream-of-call.js';
import { deleteSandbox, findSandbox } from '../store/sandboxes.js';
import { existingSandbox } from './get-sandbox.js';
import type { Awake, Session } from './session.js';

async function* atMost(chunks: AsyncIterable<Uint8Array>, bytes: number): AsyncGenerator<Uint8Array> {
  let seen = 0;
  for await (const chunk of chunks) {
    seen += chunk.length;
    if (seen > bytes) {
      throw new WarmboxError(
        'LIMIT_EXCEEDED',
        "The chat's files are far past its disk limit, so it was not reclaimed. Remove some, or clear it.",
      );
    }
    yield chunk;
  }
}

/** Swaps the chat's sandbox for an archive of its own files. In turn, with the lease held. */
export async function reclaim(session: Session, app: ResolvedApp): Promise<void> {
  const { store, sandboxes } = session.services;
  const { sandbox: id } = session.lease.row;
  if (id === null) return;
  // Until its first setup has ended it holds nothing of the chat's, and any earlier archive still stands.
  const since = (await findSandbox(store.db, id))?.mark ?? null;
  const awake = since === null ? undefined : await existingSandbox(session, app);
  let { archive } = session.lease.row;
  session.isEnding = true;
  try {
    if (awake && since !== null) {
      // So that a write that is under way fails, rather than succeeds too late for the archive.
      if (session.users > 1) await awake.sandbox.restart();
      const { stream } = streamOfCall(awake.sandbox.guest, 'archive', { since });
      archive = await store.blobs.put(atMost(stream, app.settings.limits.diskMb * 2 ** 21));
    }
  } finally {
    // Archiving has ended its processes, so even if it failed the sandbox must wake afresh.
    await session.letGo();
  }
  await session.lease.update({ sandbox: null, archive, mustRunSteps: 1 }, (db) => deleteSandbox(db, id));
  await sandboxes.engine.driver.remove(id);
}

/** Puts back part of a reclaimed chat's files. */
export async function restore(
  session: Session,
  { sandbox }: Awake,
  part: 'skill-data' | 'rest',
  signal?: AbortSignal,
): Promise<void> {
  const { archive } = session.lease.row;
  if (archive === null) return;
  const input = session.services.store.blobs.read(archive);
  await sandbox.guest.call('restore', { part }, { input, signal }).catch((error: unknown) => {
    if (codeOf(error) !== 'DISK_FULL') throw error;
    const cure = "Raise the app's limits.diskMb or free some space, put the chat to sleep, and try again; or clear it.";
    throw new WarmboxError('DISK_FULL', `The chat's reclaimed files do not fit. ${cure}`);
  });
}
