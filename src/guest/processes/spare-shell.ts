import type { Variables } from '../../api/chat.js';
import { envWith } from './environment.js';
import { sendSignal } from './kill-tree.js';
import { changeEnv } from './scripts.js';
import { type Shell, startShell } from './shell.js';

let spare: Promise<Shell | undefined> | undefined;

/** Starts a shell ahead of the next command, since starting one is most of what a short command costs. */
export function keepSpare(): void {
  spare ??= startShell(envWith(), false).catch(() => undefined);
}

/** A ready shell, and the commands that give it `env`. */
export async function takeShell(env: Variables, stdin: boolean): Promise<{ shell: Shell; prelude: string }> {
  const taken = stdin ? undefined : spare;
  if (taken) spare = undefined;
  const waiting = await taken;
  if (waiting && !waiting.hasExited()) {
    const prelude = changeEnv(waiting.env, env);
    if (prelude !== undefined) return { shell: waiting, prelude };
    sendSignal(waiting.pid, 'SIGKILL');
  }
  const shell = await startShell(env, stdin);
  return { shell, prelude: changeEnv(shell.env, env) ?? '' };
}
