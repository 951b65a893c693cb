import type { StepReport, TurnReport } from '../api/results/turn.js';
import { duration, indent } from './format.js';
import { printable, type Style } from './print.js';

type Say = (text: string, style?: Style) => void;

export function stepName(step: Pick<StepReport, 'kind' | 'skill'>): string {
  return step.kind === 'startup' ? 'startup script' : `${step.skill} entrypoint`;
}

function outcome(step: StepReport): [mark: string, words: string, style: Style] {
  const took = duration(step.durationMs);
  switch (step.status) {
    case 'ran':
      return ['✓', `ran in ${took}`, 'green'];
    case 'failed':
      return ['✗', `failed in ${took}`, 'red'];
    case 'timeout':
      return ['✗', 'stopped', 'red'];
    case 'deferred':
      return ['!', 'deferred', 'yellow'];
    default:
      return ['·', step.status, 'dim'];
  }
}

export function hasFailed(step: StepReport): boolean {
  return step.status === 'failed' || step.status === 'timeout';
}

/** One line with the step's outcome and reason, then its log if that is asked for or the step failed. */
export function sayStep(say: Say, step: StepReport, withLog: boolean): void {
  const [mark, words, style] = outcome(step);
  say(`${mark} ${stepName(step)}: ${words} (${step.reason})`, style);
  if (!(withLog || hasFailed(step)) || step.log.trim() === '') return;
  if (step.truncated) say('  │ … only the end of the log is kept', 'dim');
  say(indent(printable(step.log), '  │ '));
}

export function turnSummary({ start, durationMs, savedMs }: TurnReport): string {
  return `${start}, ready in ${duration(durationMs)}${savedMs > 0 ? `; ${duration(savedMs)} of setup saved` : ''}`;
}
