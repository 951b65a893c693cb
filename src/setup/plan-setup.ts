import type { ResolvedApp, Step } from '../apps/resolved-app.js';
import type { StoredVersion } from '../skills/library.js';
import { deferredForMs } from './back-off.js';
import { emptyState, isRecorded, keepKeys, type SetupState } from './state.js';

/** What a sandbox holds: its state.json, if that is valid, and the version folders that it has. */
export type Found = { state: SetupState | undefined; projects: ReadonlySet<string> };
export type Rerun = 'failed' | 'all' | undefined;
export type PlannedStep = { step: Step; action: 'run' | 'skip' | 'defer'; reason: string };

export type Plan = {
  /** The state less every key that no longer holds. It is saved before anything else happens. */
  state: SetupState;
  deploy: StoredVersion[];
  steps: PlannedStep[];
};

/** Decides what a turn must deploy and run. Pure: what the sandbox holds goes in, a plan comes out. */
export function planSetup(app: ResolvedApp, found: Found, rerun: Rerun, now: number): Plan {
  const before = found.state ?? emptyState;

  // A folder left by an earlier binding is not trusted: another version may have run since.
  const inPlace = (id: string): boolean => found.projects.has(id) && (!before.deployed || id in before.deployed);
  const deploy = app.versions.filter(({ versionId }) => !inPlace(versionId));

  // Only the script and the versions that are bound now stay recorded, so going back to an earlier one runs it again.
  const current = new Set(app.steps.map(({ key }) => key));
  for (const { versionId } of deploy) current.delete(versionId);
  const state = keepKeys(before, (key) => current.has(key));

  const steps = app.steps.map((step): PlannedStep => {
    if (rerun === 'all') return { step, action: 'run', reason: 'rerun requested' };
    if (isRecorded(state, step)) return { step, action: 'skip', reason: 'already ran' };
    const failure = state.failures[step.key];
    if (!failure) return { step, action: 'run', reason: whyNew(step, before) };
    const waitMs = rerun ? 0 : deferredForMs(failure, app.fingerprint, now);
    if (waitMs === 0) return { step, action: 'run', reason: 'failed last time' };
    const reason = `failed ${failure.slowInARow} times in a row (${failure.reason}); next try in ${Math.ceil(waitMs / 60_000)} min`;
    return { step, action: 'defer', reason };
  });
  return { state, deploy, steps };
}

function whyNew(step: Step, before: SetupState): string {
  if (step.kind === 'startup') {
    const hadScript =
      before.sandboxEntrypointHash || Object.keys(before.failures).some((key) => key.startsWith('sha256:'));
    return hadScript ? 'script changed' : 'first run';
  }
  if (isRecorded(before, step)) return 'deployed again';
  const hadOther = Object.entries(before.deployed ?? {}).some(([id, name]) => name === step.skill && id !== step.key);
  return hadOther ? 'new version' : 'first run';
}
