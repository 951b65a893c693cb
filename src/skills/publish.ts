import { WarmboxError } from '../api/errors.js';
import { plainText } from '../api/inputs.js';
import type { PackageLimits } from '../api/options.js';
import { parseInput } from '../api/parse-input.js';
import type { PublishResult } from '../api/results/skill.js';
import type { PublishOptions } from '../api/warmbox.js';
import type { Database } from '../store/schema.js';
import * as rows from '../store/skills.js';
import type { Store } from '../store/store.js';
import { type OpenSource, type ReadPackage, readPackage } from './read-package.js';
import { MEMORY_BYTES } from './spool.js';

// An unlisted version is collected after an hour, so one that is younger than this has time left to be bound.
const FRESH_MS = 30 * 60_000;

const noteSchema = plainText.max(2000).default('');

export type Publication = PublishOptions & { mustBeNew?: boolean };

async function takeUpTo(chunks: AsyncIterator<Uint8Array>, bytes: number): Promise<[Uint8Array[], isAll: boolean]> {
  const taken: Uint8Array[] = [];
  for (let size = 0; size <= bytes; ) {
    const next = await chunks.next();
    if (next.done) return [taken, true];
    taken.push(next.value);
    size += next.value.length;
  }
  return [taken, false];
}

async function* resume(taken: Uint8Array[], rest: AsyncIterable<Uint8Array>): AsyncGenerator<Uint8Array> {
  yield* taken.splice(0);
  yield* rest;
}

function isSettled(state: rows.VersionState | undefined, listed: boolean): boolean {
  if (!state) return false;
  return listed ? state.current : state.listed || Date.now() - state.createdAt < FRESH_MS;
}

/**
 * The pack is stored first, and one transaction then makes it a version. A crash in between leaves only a blob that
 * nothing refers to, for `gc`. Returns whether the version is new to the lists that it was published for.
 */
async function storeVersion(store: Store, found: ReadPackage, note: string, options: Publication): Promise<boolean> {
  const { name, skills, warnings, hasEntrypoint, setupTimeoutSeconds } = found;
  const listed = options.listed ?? true;

  /** Tells what was stored before. With no `blob`, a version that is not stored stays so. */
  async function record(db: Database, blob?: string): Promise<rows.VersionState | undefined> {
    if (options.mustBeNew && (await rows.findCurrentVersions(db, [name])).length > 0) {
      throw new WarmboxError('IN_USE', `There is already a skill named "${name}". Choose another name, or edit it.`);
    }
    const version = { ...found.summary(), name, note, skills, warnings, hasEntrypoint, setupTimeoutSeconds };
    const state = await rows.findVersionState(db, version.versionId);
    if (state?.listed === false) await rows.renewVersion(db, version, listed);
    if (!state && blob) await rows.insertVersion(db, { ...version, blob }, listed);
    if (listed && (state || blob)) await rows.setCurrentVersion(db, name, version.versionId);
    return state;
  }
  // No app can be bound to an unlisted version yet, so storing one spoils no spare.
  const commit = (blob?: string): Promise<rows.VersionState | undefined> =>
    listed ? store.change((db) => record(db, blob)) : store.exclusively((db) => record(db, blob));

  // Most packages fit in memory, so their id is known before anything is written.
  const [taken, isAll] = await takeUpTo(found.chunks, MEMORY_BYTES);
  if (isAll) {
    const state = await rows.findVersionState(store.db, found.summary().versionId);
    if (isSettled(state, listed) && !options.mustBeNew) return false;
    const known = state && (await commit());
    if (known) return listed && !known.listed;
  }
  const blob = await store.blobs.put(resume(taken, found.chunks));
  const known = await commit(blob).catch(async (error: unknown) => {
    // After any other error the commit may have happened, so the blob is left for `gc` to judge.
    if (error instanceof WarmboxError && error.code === 'IN_USE') await store.blobs.remove(blob);
    throw error;
  });
  if (known) await store.blobs.remove(blob);
  return !known || (listed && !known.listed);
}

export async function publish(
  store: Store,
  limits: PackageLimits,
  open: OpenSource,
  options: Publication,
): Promise<PublishResult> {
  const note = parseInput(noteSchema, options.note, 'note');
  const found = await readPackage(open, limits, options);
  try {
    const created = await storeVersion(store, found, note, options);
    const { versionId } = found.summary();
    return { name: found.name, versionId, created, warnings: [...found.sourceWarnings, ...found.warnings] };
  } finally {
    await found.chunks.return(undefined);
    found.close();
  }
}
