import type { Variables } from '../../api/chat.js';
import { envWith } from './environment.js';
import { changeEnv } from './scripts.js';
import { type Shell, startShell } from './shell.js';

/** A command that comes this soon after the last is one of a series. */
const SERIES_GAP_MS = 5;

/** In a series two are kept, so that one boots on another core while the guest forks the next. */
const SERIES_SPARES = 2;

const spares: Promise<Shell | undefined>[] = [];
let lastEndedAt = 0;

/** Starts a shell ahead of the next command, since starting one is most of what a short command costs. */
export function keepSpare(count = 1): void {
  while (spares.length < count) spares.push(startShell(envWith(), false).catch(() => undefined));
}

/** Called when a command has ended. The fork waits, so as not to take the core on which the host reads the result. */
export function replaceSpare(): void {
  lastEndedAt = Date.now();
  if (spares.length === 0) setTimeout(keepSpare, 2);
}

/** A ready shell, and the commands that give it `env`. */
export async function takeShell(env: Variables, stdin: boolean): Promise<{ shell: Shell; prelude: string }> {
  const taken = stdin ? undefined : spares.shift();
  const inSeries = Date.now() - lastEndedAt < SERIES_GAP_MS;
  const waiting = await taken;
  // Then the next shell starts while this command runs.
  if (inSeries && taken) setImmediate(keepSpare, SERIES_SPARES);
  if (waiting && !waiting.hasExited()) {
    const prelude = changeEnv(waiting.env, env);
    if (prelude !== undefined) return { shell: waiting, prelude };
    waiting.run('exit');
  }
  const shell = await startShell(env, stdin);
  return { shell, prelude: changeEnv(shell.env, env) ?? '' };
}
