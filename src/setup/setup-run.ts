import { messageOf, WarmboxError } from '../api/errors.js';
import type { SetupEvent } from '../api/results/turn.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import type { Blobs } from '../store/blobs.js';
import { MAX_STATE_BYTES } from '../wire/protocol.js';
import type { Sandbox } from './sandbox.js';
import { formatState, type SetupState } from './state.js';

/** What the parts of one setup share. */
export type SetupRun = {
  sandbox: Sandbox;
  app: ResolvedApp;
  blobs: Blobs;
  warnings: Set<string>;
  signal?: AbortSignal;
  onEvent?: (event: SetupEvent) => void;
};

/** Runs a part of setup that a turn can do without. If it fails while the sandbox lives on, that is a warning. */
export async function attempt(run: SetupRun, what: string, work: () => Promise<unknown>): Promise<boolean> {
  try {
    await work();
    return true;
  } catch (error) {
    if (run.signal?.aborted || run.sandbox.guest.isClosed) throw error;
    run.warnings.add(`Could not ${what}: ${messageOf(error)}`);
    return false;
  }
}

/** Gets the sandbox back if its guest has ended. False if the steps that have run so far went with it. */
export async function revive({ sandbox, warnings }: SetupRun): Promise<boolean> {
  if (!sandbox.guest.isClosed || (await sandbox.restart())) return true;
  warnings.add('The sandbox was replaced during setup. Steps that had run before that will run again next turn.');
  return false;
}

export async function saveState(run: SetupRun, state: SetupState): Promise<void> {
  run.sandbox.state = state;
  await attempt(run, 'write state.json, so steps may run again', () => {
    const text = formatState(state);
    if (Buffer.byteLength(text) <= MAX_STATE_BYTES) return run.sandbox.guest.call('writeState', { text });
    throw new WarmboxError(
      'LIMIT_EXCEEDED',
      "the steps' variables and wake commands pass 1 MiB. Keep large values in files.",
    );
  });
}
