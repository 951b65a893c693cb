import stripAnsi from 'strip-ansi';

/** A log as a terminal would leave it: no colour codes, and only the last state of a line that redraws itself. */
export function terminalText(text: string): string {
  return stripAnsi(text)
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n');
}
