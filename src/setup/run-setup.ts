import { cancelled } from '../api/errors.js';
import type { StepReport } from '../api/results/turn.js';
import type { Step } from '../apps/resolved-app.js';
import { nextFailure } from './back-off.js';
import { deployVersions } from './deploy-versions.js';
import { type PlannedStep, planSetup, type Rerun } from './plan-setup.js';
import { runStep } from './run-step.js';
import { attempt, revive, type SetupRun, saveState } from './setup-run.js';
import { emptyState, isRecorded, keepKeys, type SetupState, withFailure, withSuccess } from './state.js';
import { appEnvironment, storeVariables } from './variables.js';
import { wakeStep } from './wake-step.js';

export type SetupOptions = Omit<SetupRun, 'warnings'> & {
  rerun?: Rerun;
  /**
   * How steps ended a moment ago on this turn's behalf: in its spare or snapshot, or in a setup that it waited for.
   * They are reported as they were, and one that failed is not tried again at once.
   */
  earlier?: StepReport[];
};

export type SetupResult = { steps: StepReport[]; warnings: string[]; savedMs: number };

export function didSucceed({ status }: StepReport): boolean {
  return status === 'ran' || status === 'skipped' || status === 'restored';
}

export function identityOf(step: Step, reason: string): Pick<StepReport, 'kind' | 'skill' | 'key' | 'reason'> {
  return step.kind === 'skill'
    ? { kind: 'skill', skill: step.skill, key: step.key, reason }
    : { kind: 'startup', key: step.key, reason };
}

function notRun(step: Step, status: StepReport['status'], reason: string): StepReport {
  return Object.assign(identityOf(step, reason), { status, durationMs: 0, log: '', truncated: false });
}

async function withProfile(run: SetupRun, state: SetupState): Promise<SetupState> {
  const { sandbox, app, signal } = run;
  const env = appEnvironment(sandbox.baseEnv, app);
  let { profile } = state;
  let isKept = true;
  await attempt(run, 'read ~/.profile and ~/.bashrc', async () => {
    const { exports, warning } = await sandbox.guest.call('readProfile', { env }, { signal });
    if (warning) run.warnings.add(warning);
    profile = storeVariables(exports, env, app.secrets).stored;
  }).catch(async () => {
    // The step has run, and must be recorded even if the turn is cancelled or the profile kills the guest.
    isKept = await revive(run);
  });
  return isKept ? { ...state, profile } : sandbox.state;
}

async function runAndRecord(run: SetupRun, { step, reason }: PlannedStep): Promise<StepReport> {
  const { sandbox, app, signal, onEvent } = run;
  if (signal?.aborted) throw cancelled();
  if (isRecorded(sandbox.state, step))
    await saveState(
      run,
      keepKeys(sandbox.state, (key) => key !== step.key),
    );
  onEvent?.({ type: 'step-start', step: identityOf(step, reason) });
  const onText = (text: string): void => onEvent?.({ type: 'step-log', key: step.key, text });
  const { failure, timedOut, record, warnings, ...result } = await runStep(sandbox, app, step, { signal, onText });
  for (const warning of warnings) run.warnings.add(warning);
  const isKept = await revive(run);

  const { state } = sandbox;
  const failed = failure && { durationMs: result.durationMs, timedOut, reason: failure };
  const next = failed
    ? withFailure(state, step, nextFailure(state.failures[step.key], failed, app.fingerprint, Date.now()))
    : isKept
      ? withSuccess(state, step, record)
      : state;
  await saveState(run, await withProfile(run, next));
  sandbox.apply(app);
  return {
    ...identityOf(step, failure ?? reason),
    status: timedOut ? 'timeout' : failure ? 'failed' : 'ran',
    ...result,
  };
}

/** Brings a sandbox up to date with its app. When it is so already, that is one round trip. */
export async function runSetup({ rerun, earlier, ...shared }: SetupOptions): Promise<SetupResult> {
  const run: SetupRun = { ...shared, warnings: new Set(shared.app.warnings) };
  const { sandbox, app } = run;
  const found = await sandbox.guest.call('inspect', null);
  const state = sandbox.parse(found.state);
  const plan = planSetup(app, { state, projects: new Set(found.projects) }, rerun, Date.now());
  sandbox.state = state ?? emptyState;
  if (plan.state !== sandbox.state) await saveState(run, plan.state);
  const undeployed = await deployVersions(run, plan.deploy, found.links);
  sandbox.apply(app);

  const steps: StepReport[] = [];
  let savedMs = 0;
  for (const planned of plan.steps) {
    const { step, action, reason } = planned;
    const before = earlier?.find(({ key }) => key === step.key);
    let report: StepReport;
    if (action === 'skip') {
      if (sandbox.awakeSteps?.has(step.key) === false) await wakeStep(run, step);
      savedMs += sandbox.state.steps[step.key]?.durationMs ?? 0;
      report = before && didSucceed(before) ? before : notRun(step, 'skipped', reason);
    } else if (before && !didSucceed(before) && !rerun) report = before;
    else if (action === 'defer') report = notRun(step, 'deferred', reason);
    else if (undeployed.has(step.key)) report = notRun(step, 'failed', 'its version could not be deployed');
    else report = await runAndRecord(run, planned);
    sandbox.awakeSteps?.add(step.key);
    steps.push(report);
    run.onEvent?.({ type: 'step-end', step: report });
  }
  sandbox.awakeSteps = undefined;
  sandbox.apply(app);
  return { steps, warnings: [...run.warnings], savedMs };
}
