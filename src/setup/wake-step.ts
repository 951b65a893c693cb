import type { Step } from '../apps/resolved-app.js';
import { nameOf, runStep } from './run-step.js';
import { revive, type SetupRun } from './setup-run.js';
import { loadValue } from './variables.js';

/** Runs what a recorded step put in `$WARMBOX_ON_WAKE`, and tells of its processes that did not come back. */
export async function wakeStep(run: SetupRun, step: Step): Promise<void> {
  const { sandbox, app, signal, warnings } = run;
  const { onWake, leftRunning = [] } = sandbox.state.steps[step.key] ?? {};
  let back: string[] = [];
  if (onWake !== undefined) {
    const woken = await runStep(sandbox, app, step, { signal, wakeScript: loadValue(onWake, app.secrets) });
    await revive(run);
    back = woken.record.leftRunning ?? [];
    for (const warning of woken.warnings) warnings.add(warning);
    if (woken.failure)
      warnings.add(`The wake commands of ${nameOf(step)} failed (${woken.failure}). ${woken.log.slice(-1000)}`.trim());
  }
  // A command line can differ from one start to the next, so the count decides, and the names only describe.
  if (back.length >= leftRunning.length) return;
  const ended = leftRunning.filter((command) => !back.includes(command));
  if (ended.length === 0) return;
  warnings.add(
    `Sleep ended what ${nameOf(step)} had left running: ${ended.join('; ')}. To start it after each wake, append its command to $WARMBOX_ON_WAKE.`,
  );
}
