import { join } from 'node:path';
import { messageOf, toWarmboxError, WarmboxError } from '../../../../api/errors.js';
import { deleteInBackground, runProgram } from '../run-program.js';
import { buildOnce, pruneCache } from './cache.js';
import type { BasePlan } from './index.js';
import { fillRoot } from './root-layer.js';
import { fillRuntime } from './runtime.js';
import { fillUsr } from './usr-layer.js';

export async function build(kind: 'base' | 'runtime', folder: string, plan: BasePlan): Promise<void> {
  const { cacheDir, sandboxId } = plan.host;
  try {
    await buildOnce(folder, async (draft) => {
      await (kind === 'base' ? fillBase(draft, plan) : fillRuntime(draft));
      if (sandboxId) await runProgram('chown', ['-hR', `${sandboxId}:${sandboxId}`, draft]);
    });
    // Deleting a base can take longer than building one, and a turn is waiting.
    await pruneCache(cacheDir, deleteInBackground);
  } catch (error) {
    const code = toWarmboxError(error).code === 'DISK_FULL' ? 'DISK_FULL' : 'SANDBOX_UNAVAILABLE';
    const cure = 'Set XDG_CACHE_HOME to a folder that you can write to, with 500 MB free.';
    const message = `The sandboxes' base could not be built in ${cacheDir}: ${messageOf(error)}. ${cure}`;
    throw new WarmboxError(code, message, { cause: error });
  }
}

async function fillBase(draft: string, plan: BasePlan): Promise<void> {
  // Both must have ended before a failure deletes the draft.
  const results = await Promise.allSettled([fillUsr(draft, plan.hidden), fillRoot(join(draft, 'root'), plan)]);
  for (const result of results) if (result.status === 'rejected') throw result.reason;
}
