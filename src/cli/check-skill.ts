import type { CheckOptions } from '../api/chat.js';
import type { CheckReport } from '../api/results/skill.js';
import { type StepFlags, variablesOf } from './flags.js';
import { print, warn } from './print.js';
import { withProgress } from './progress.js';
import { type Session, show } from './session.js';

function describe(report: CheckReport): void {
  warn(report.warnings);
  if (report.firstRun) {
    const needed = report.neededTimeoutSeconds;
    print(`Timeout:      ${report.timeoutSeconds} s${needed === undefined ? '' : `; it needs about ${needed} s`}`);
    print(`Left running: ${report.leftRunning.join('; ') || 'nothing'}`);
  }
  if (report.secondRun) print(`Second run:   ${report.secondRun.status === 'ran' ? 'succeeds' : 'fails'}`);
  for (const problem of report.problems) print(`✗ ${problem}`, 'red');
  const version = `${report.name}@${report.versionId}`;
  if (!report.ok) print(`✗ ${version} would fail in a real turn.`, 'red');
  else print(`✓ ${version} is ready to publish.${report.firstRun ? '' : ' It has no entrypoint to run.'}`, 'green');
}

/** Shows a check as it runs, then its verdict, which also sets the exit code. */
export async function checkInView(
  session: Session,
  flags: StepFlags,
  check: (options: CheckOptions) => Promise<CheckReport>,
): Promise<void> {
  const options = { ...variablesOf(flags), setupTimeoutSeconds: flags.setupTimeout, signal: session.signal };
  const report = await withProgress(session, { verbose: true }, (onEvent) => check({ ...options, onEvent }));
  show(session, report, () => describe(report));
  if (!report.ok) process.exitCode = 1;
}
