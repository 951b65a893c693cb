import { stripVTControlCharacters, styleText } from 'node:util';
import { codeOf, messageOf } from '../api/errors.js';
import { stop, stopped } from './interrupt.js';

export type Style = 'red' | 'green' | 'yellow' | 'cyan' | 'dim' | 'bold';
type StreamName = 'stdout' | 'stderr';

const lastWrites = new Map<StreamName, Promise<void>>();
let lostOutput: Error | undefined;
/** A command's own output has left a line unfinished where `tell` writes. */
let isMidLine = false;

function onWriteError(error: Error): void {
  if (stopped.signal.aborted) return;
  stop('SIGPIPE');
  if (codeOf(error) !== 'EPIPE' && codeOf(error) !== 'ECONNRESET') {
    lostOutput = error;
    tell(`warmbox: The output could not be written: ${messageOf(error)}`, 'red');
  }
}

/** Resolves once the reader has taken `data`. If the reader has gone, the command is stopped. */
export function write(name: StreamName, data: string | Uint8Array): Promise<void> {
  if (!lastWrites.has(name)) process[name].on('error', () => {});
  const showsWithStderr = name === 'stderr' || (process.stdout.isTTY && process.stderr.isTTY);
  if (showsWithStderr && data.length > 0) isMidLine = data.at(-1) !== (typeof data === 'string' ? '\n' : 0x0a);
  const written = new Promise<void>((resolve) =>
    process[name].write(data, (error) => resolve(error ? onWriteError(error) : undefined)),
  );
  lastWrites.set(name, written);
  return written;
}

/** Waits for all output. False if some was lost, other than by its reader leaving. */
export async function flush(): Promise<boolean> {
  await Promise.all(lastWrites.values());
  return lostOutput === undefined;
}

/** Text from a skill or a sandbox, made safe for a terminal. Of a line that redraws itself, the last form stays. */
export function printable(text: string): string {
  return stripVTControlCharacters(text)
    .split('\n')
    .map((line) => line.split('\r').findLast(Boolean) ?? '')
    .join('\n')
    .replace(/[^\P{Cc}\n\t]/gu, '');
}

export function styled(name: StreamName, text: string, style?: Style): string {
  const stream = process[name];
  return style && stream.isTTY && stream.hasColors() ? styleText(style, text, { validateStream: false }) : text;
}

/** A result, on stdout. */
export function print(text: string, style?: Style): void {
  write('stdout', `${styled('stdout', printable(text), style)}\n`);
}

/** Progress, a hint or an error, on a line of its own on stderr. */
export function tell(text: string, style?: Style): void {
  write('stderr', `${isMidLine ? '\n' : ''}${styled('stderr', printable(text), style)}\n`);
}

export function warn(warnings: string[]): void {
  for (const warning of warnings) tell(`! ${warning}`, 'yellow');
}

export function printJson(value: unknown): void {
  write('stdout', `${JSON.stringify(value, null, 2)}\n`);
}
