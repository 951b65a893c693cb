import type { Variables } from '../api/chat.js';
import { messageOf } from '../api/errors.js';
import type { StepReport } from '../api/results/turn.js';
import { roundMs } from '../api/round-ms.js';
import type { ResolvedApp, Step } from '../apps/resolved-app.js';
import { maskSecrets } from '../sandbox/output.js';
import { PROJECTS, SKILL_DATA, WORKSPACE } from '../wire/protocol.js';
import { describeExit, endedWithSandbox, warningsOf } from './describe-exit.js';
import type { Sandbox } from './sandbox.js';
import type { StepRecord } from './state.js';
import { stepLog } from './step-log.js';
import { environmentOf, parseEnvFile, storeValue, storeVariables } from './variables.js';

export type StepRun = Pick<StepReport, 'exitCode' | 'durationMs' | 'log' | 'truncated'> & {
  timedOut: boolean;
  /** Why it failed, unless it succeeded. */
  failure?: string;
  record: StepRecord;
  warnings: string[];
};

export type StepOptions = {
  signal?: AbortSignal;
  onText?: (text: string) => void;
  /** Runs this in the step's place: its folder, variables and limits. */
  wakeScript?: string;
};

export function nameOf(step: Pick<StepReport, 'kind' | 'skill'>): string {
  return step.kind === 'startup' ? 'the startup script' : `the entrypoint of ${step.skill}`;
}

export function skillVariables(name: string, folder: string): Variables & { SKILL_DATA_DIR: string } {
  return { SKILL_DIR: folder, SKILL_DATA_DIR: `${SKILL_DATA}/${name}` };
}

export function maskText(text: string, secrets: string[]): string {
  const mask = maskSecrets(secrets);
  return `${mask.push(Buffer.from(text))}${mask.flush()}`;
}

/** Runs one step to its end. Only cancelling it, or stopping its sandbox, is an error. */
export async function runStep(sandbox: Sandbox, app: ResolvedApp, step: Step, options: StepOptions): Promise<StepRun> {
  const { signal, wakeScript, onText = () => {} } = options;
  const secrets = Object.values(app.secrets);
  const cwd = step.kind === 'skill' ? `${PROJECTS}/${step.key}` : WORKSPACE;
  const own = step.kind === 'skill' ? skillVariables(step.skill, cwd) : undefined;
  const before = environmentOf(sandbox.baseEnv, app, sandbox.state, wakeScript === undefined ? step : undefined);
  const text = wakeScript ?? (step.kind === 'startup' ? step.script : undefined);
  const timeoutMs = step.timeoutSeconds * 1000;
  const params = {
    script: text === undefined ? { path: `${cwd}/entrypoint.sh` } : { text },
    cwd,
    env: { ...before, ...own },
    mkdirs: own ? [own.SKILL_DATA_DIR] : [cwd],
    timeoutMs,
    captureExports: step.kind === 'startup' && wakeScript === undefined,
  };

  const log = stepLog(secrets, onText);
  const refusals = sandbox.egress.refusalCount;
  const began = performance.now();
  const nothing = { exports: {}, envFile: '', onWake: '', leftRunning: [] };
  const result = await sandbox.guest.call('step', params, { signal, onData: log.push }).catch((error: unknown) => {
    if (signal?.aborted || sandbox.isStopped) {
      log.end();
      throw error;
    }
    // The guest could not even start it, as when an earlier step has deleted its folder.
    if (!sandbox.guest.isClosed) return { ...nothing, exitCode: 127, timedOut: false, lost: messageOf(error) };
    return { ...nothing, ...endedWithSandbox(sandbox, error) };
  });
  const durationMs = roundMs(performance.now() - began);
  const output = log.end();

  const warnings = warningsOf(sandbox, result, refusals).map((warning) => maskText(warning, secrets));
  const cause = await describeExit(sandbox, result, timeoutMs);
  const failed = result.timedOut || result.exitCode !== 0;
  const exit = result.timedOut ? cause : [`exit code ${result.exitCode}`, cause].filter(Boolean).join(', ');
  const failure = failed ? [exit, warnings[0]].filter(Boolean).join('. ') : undefined;

  const { set, ignored } = parseEnvFile(result.envFile);
  const { stored, dropped } = storeVariables({ ...result.exports, ...set }, before, app.secrets);
  if (ignored > 0)
    warnings.push(
      `In ${nameOf(step)}, ${ignored} of the lines in $WARMBOX_ENV had no effect. Write each as NAME=value.`,
    );
  if (dropped.length > 0)
    warnings.push(
      `In ${nameOf(step)}, these variables are too large to last: ${dropped.slice(0, 10).join(', ')}. Use a file.`,
    );
  const leftRunning = result.leftRunning.slice(0, 20).map((command) => maskText(command, secrets).slice(0, 200));
  const record = {
    durationMs,
    ...(Object.keys(stored).length > 0 && { variables: stored }),
    ...(result.onWake.trim() && { onWake: storeValue(result.onWake, app.secrets) }),
    ...(leftRunning.length > 0 && { leftRunning }),
  };
  const { timedOut, exitCode } = result;
  return { ...output, ...(!timedOut && { exitCode }), durationMs, timedOut, failure, record, warnings };
}
