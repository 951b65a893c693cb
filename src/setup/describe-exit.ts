import { constants } from 'node:os';
import { WarmboxError } from '../api/errors.js';
import type { Exit } from '../wire/protocol.js';
import type { Sandbox } from './sandbox.js';

export type Ending = Exit & { lost?: string };

/** A sandbox that ends under a script ends the script. That is the script's result, not the caller's error. */
export function endedWithSandbox(sandbox: Sandbox, error: unknown): Ending {
  if (!(error instanceof WarmboxError && error.code === 'SANDBOX_UNAVAILABLE')) throw error;
  const lost = sandbox.isStopped ? 'its sandbox was stopped' : `its sandbox ended (${error.message})`;
  return { exitCode: 128 + constants.signals.SIGKILL, timedOut: false, lost };
}

/** Why a script ended, if it did not simply exit. */
export async function describeExit(sandbox: Sandbox, exit: Ending, timeoutMs: number): Promise<string | undefined> {
  if (exit.exitCode === 0 && !exit.timedOut) return undefined;
  const limit = await sandbox.limitHit();
  const signal =
    exit.signal ?? Object.entries(constants.signals).find(([, number]) => number + 128 === exit.exitCode)?.[0];
  const cause = exit.timedOut
    ? `timed out after ${timeoutMs / 1000} s`
    : (exit.lost ?? (signal && `killed by ${signal}`));
  return [cause, limit].filter(Boolean).join(': ') || undefined;
}

/** What the sandbox refused or ended during a script, from the refusal numbered `refusals` on. Not yet masked. */
export function warningsOf(sandbox: Sandbox, { flood }: Exit, refusals: number): string[] {
  const refused = sandbox.egress.refusalsSince(refusals);
  if (!flood) return refused;
  const what = `${flood.processes} processes (${flood.program}) that an earlier command had left running`;
  return [
    ...refused,
    `The sandbox was at its process limit, so ${what} were ended. Raise limits.processes to keep them.`,
  ];
}
