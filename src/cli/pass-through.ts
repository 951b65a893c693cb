import { fstatSync } from 'node:fs';
import type { Workspace } from '../api/chat.js';
import { shellQuote } from '../api/content.js';
import type { ExecResult } from '../api/results/chat.js';
import { tell, warn, write } from './print.js';
import type { Session } from './session.js';

/** One word is a line for the shell; several are a program and its arguments, each kept whole. */
export function commandLine(words: string[]): string {
  return words.length === 1 ? words.join('') : words.map(shellQuote).join(' ');
}

// A terminal and /dev/null are both character devices.
function stdinIsPiped(): boolean {
  return !fstatSync(0).isCharacterDevice();
}

/** Runs a command as if it were this process: the same stdin, output and exit code. */
export async function passThrough(
  { json, signal }: Session,
  workspace: Workspace,
  command: string,
  { cwd, timeoutSeconds }: { cwd?: string; timeoutSeconds?: number } = {},
): Promise<ExecResult> {
  const result = await workspace.exec(command, {
    cwd,
    timeoutMs: timeoutSeconds === undefined ? undefined : Math.ceil(timeoutSeconds * 1000),
    signal,
    stdin: stdinIsPiped() ? process.stdin : undefined,
    onOutput: json ? undefined : ({ stream, data }) => write(stream, data),
  });
  if (!json) {
    warn(result.warnings);
    const cure = result.timedOut ? ' Allow it longer with --timeout.' : '';
    if (result.reason) tell(`warmbox: The command ended: ${result.reason.replace(/\.$/, '')}.${cure}`, 'red');
  }
  process.exitCode = result.exitCode;
  return result;
}
