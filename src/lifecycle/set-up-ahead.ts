import type { StepReport } from '../api/results/turn.js';
import type { ResolvedApp } from '../apps/resolved-app.js';
import { didSucceed } from '../setup/run-setup.js';
import { nameOf } from '../setup/run-step.js';
import type { Sandbox } from '../setup/sandbox.js';
import { isRecorded } from '../setup/state.js';

/** Why a sandbox that was set up ahead of time is fit for no chat, if it is not. */
export function whyUnfit(sandbox: Sandbox, app: ResolvedApp, steps: StepReport[]): string | undefined {
  const failed = steps.find((step) => !didSucceed(step));
  if (failed) return `${nameOf(failed)} failed (${failed.reason})`;
  const { state } = sandbox;
  const undeployed = app.versions.find(({ versionId }) => !state.deployed?.[versionId]);
  if (undeployed) return `${undeployed.name} could not be deployed`;
  return app.steps.every((step) => isRecorded(state, step)) ? undefined : 'a step was not recorded';
}

/** Why stopping it would lose part of its setup, if it would. */
export function whyNotRestartable({ state }: Sandbox, app: ResolvedApp): string | undefined {
  for (const step of app.steps) {
    const { leftRunning, onWake } = state.steps[step.key] ?? {};
    if (leftRunning && onWake === undefined) {
      return `${nameOf(step)} leaves a process running (${leftRunning[0]}) and puts no command in $WARMBOX_ON_WAKE`;
    }
  }
  return undefined;
}
