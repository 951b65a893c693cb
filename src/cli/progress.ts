import type { Chat, PrepareOptions } from '../api/chat.js';
import type { SetupEvent, TurnReport } from '../api/results/turn.js';
import type { RunningStep } from './live-step.js';
import { tell, warn } from './print.js';
import type { Session } from './session.js';
import { hasFailed, sayStep, stepName, turnSummary } from './step-lines.js';

/** `quiet` shows failures alone; `verbose` shows every step's log. */
export type Detail = { quiet?: boolean; verbose?: boolean };

const LIVE_LOG_CHARACTERS = 4096;

/** Runs `work`, and shows on stderr the setup events that it reports. */
export async function withProgress<Result>(
  { json }: Session,
  { quiet = false, verbose = false }: Detail,
  work: (onEvent?: (event: SetupEvent) => void) => Promise<Result>,
): Promise<Result> {
  if (json) return work();
  let running: RunningStep | undefined;
  let erase: (() => void) | undefined;

  const endLive = (): void => {
    erase?.();
    erase = running = undefined;
  };

  const begin = async (title: string): Promise<void> => {
    endLive();
    if (!process.stderr.isTTY || process.env.TERM === 'dumb') return tell(`… ${title}`);
    const step = { title, startedAt: Date.now(), log: '' };
    running = step;
    const { showLive } = await import('./live-step.js');
    if (running === step) erase = showLive(step);
  };

  try {
    return await work((event) => {
      if (event.type === 'step-start' && !quiet) begin(`${stepName(event.step)}: running (${event.step.reason})`);
      if (event.type === 'step-log' && running) running.log = (running.log + event.text).slice(-LIVE_LOG_CHARACTERS);
      if (event.type !== 'step-end') return;
      endLive();
      if (!quiet || hasFailed(event.step) || event.step.status === 'deferred') sayStep(tell, event.step, verbose);
    });
  } finally {
    endLive();
  }
}

export async function prepareInView(
  session: Session,
  chat: Chat,
  detail: Detail,
  options: PrepareOptions = {},
): Promise<TurnReport> {
  const { signal, json } = session;
  const report = await withProgress(session, detail, (onEvent) => chat.prepare({ ...options, onEvent, signal }));
  if (json) return report;
  warn(report.warnings);
  if (detail.quiet) return report;
  for (const path of report.files) tell(`· attached ${path}`, 'dim');
  if (report.steps.length > 0 || detail.verbose) tell(`· ${turnSummary(report)}`, 'dim');
  return report;
}
