import truncate from 'cli-truncate';
import { createLogUpdate } from 'log-update';
import { printable, styled } from './print.js';

/** A step that is running. Its `log` grows while it is shown. */
export type RunningStep = { title: string; startedAt: number; log: string };

const SPINNER = '⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏';
const FRAME_MS = 80;
const TAIL_LINES = 6;

/** Keeps a spinner and the end of the step's log on the terminal. Returns what erases them. */
export function showLive(step: RunningStep): () => void {
  const screen = createLogUpdate(process.stderr, { showCursor: true });
  const draw = (): void => {
    const elapsed = Date.now() - step.startedAt;
    const spinner = SPINNER[Math.floor(elapsed / FRAME_MS) % SPINNER.length];
    const clip = (line: string): string => truncate(line.replaceAll('\t', '  '), (process.stderr.columns || 80) - 1);
    const tail = printable(step.log).split('\n').filter(Boolean).slice(-TAIL_LINES);
    screen(
      [
        styled('stderr', clip(`${spinner} ${printable(step.title)} ${(elapsed / 1000).toFixed(1)} s`), 'cyan'),
        ...tail.map((line) => styled('stderr', clip(`  │ ${line}`), 'dim')),
      ].join('\n'),
    );
  };
  const timer = setInterval(draw, FRAME_MS);
  return () => {
    clearInterval(timer);
    screen.clear();
  };
}
