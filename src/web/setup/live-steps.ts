import type { SetupEvent, StepReport } from '../../client/index.js';

/** A step that has ended, or one that began at `since` and is still running. */
export type TimelineStep = StepReport | (Omit<StepReport, 'status'> & { status: 'running'; since: number });

const MAX_LIVE_CHARACTERS = 16_384;

/** Keeps the end, so that a flood of output cannot slow the page. */
export function appendOutput(output: string, text: string): string {
  return (output + text).slice(-MAX_LIVE_CHARACTERS);
}

export function applySetupEvent(steps: TimelineStep[], event: SetupEvent, now = Date.now()): TimelineStep[] {
  const running = (key: string) => steps.findIndex((step) => step.key === key && step.status === 'running');
  switch (event.type) {
    case 'step-start':
      return [...steps, { ...event.step, status: 'running', since: now, durationMs: 0, log: '', truncated: false }];
    case 'step-log': {
      const index = running(event.key);
      const step = steps[index];
      return step ? steps.with(index, { ...step, log: appendOutput(step.log, event.text) }) : steps;
    }
    case 'step-end': {
      const index = running(event.step.key);
      return index < 0 ? [...steps, event.step] : steps.with(index, event.step);
    }
    default:
      return steps;
  }
}

export function stepName(step: Pick<StepReport, 'skill'>): string {
  return step.skill ?? 'Startup script';
}

export function wentWrong({ status }: TimelineStep): boolean {
  return status === 'failed' || status === 'timeout' || status === 'deferred';
}
