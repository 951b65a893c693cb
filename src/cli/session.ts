import type { Command } from 'commander';
import { WarmboxError } from '../api/errors.js';
import type { OpenOptions } from '../api/options.js';
import type { ConnectOptions, Warmbox } from '../api/warmbox.js';
import { catchSignals, stopped, whenStopped } from './interrupt.js';
import { printJson, tell, warn } from './print.js';

type GlobalFlags = Pick<OpenOptions, 'dataDir' | 'driver'> & { url?: string; json?: boolean };

const PATIENCE_MS = 3000;

/** What a command works with. */
export type Session = { box: Warmbox; json: boolean; signal: AbortSignal };

export function wantsJson(command: Command): boolean {
  return command.optsWithGlobals<GlobalFlags>().json === true;
}

/** Prints `value` as JSON, or lets `forPeople` describe it. */
export function show<Done>({ json }: { json: boolean }, value: unknown, forPeople: () => Done): Done | undefined {
  if (!json) return forPeople();
  printJson(value);
  return undefined;
}

/** The options of a command that works on this machine, whatever `WARMBOX_URL` says. */
export function localOptions(command: Command): OpenOptions {
  const { dataDir, driver, url } = command.optsWithGlobals<GlobalFlags>();
  if (url !== undefined) {
    throw new WarmboxError(
      'INVALID_INPUT',
      `"warmbox ${command.name()}" works on this machine's data folder. Leave out --url, or run it on the server.`,
    );
  }
  return { dataDir, driver };
}

async function connectTo(server: ConnectOptions): Promise<Warmbox> {
  return (await import('../client/connect.js')).connect(server);
}

const warned = new Set<string>();

/** One cause, such as a full disk, fails several background writes alike. */
function warnOnce({ message }: Error): void {
  if (!warned.has(message)) warn([message]);
  warned.add(message);
}

async function openBox(command: Command): Promise<Warmbox> {
  const flags = command.optsWithGlobals<GlobalFlags>();
  // A flag wins over the environment.
  const url = flags.url ?? (flags.dataDir === undefined ? process.env.WARMBOX_URL || undefined : undefined);
  if (url !== undefined) return connectTo({ url, apiKey: process.env.WARMBOX_API_KEY });

  (await import('./start-quickly.js')).startQuickly();
  const { openWarmbox } = await import('../warmbox/open.js');
  const box = await openWarmbox({ ...localOptions(command), onBackgroundError: warnOnce });
  // A server on this data folder has the spares, and keeps a chat awake after this command has ended.
  const server = flags.driver === undefined && (await box.hosting.findServer());
  if (!server) return box;
  await box.close();
  return connectTo(server);
}

function askForPatience(): void {
  if (process.stderr.isTTY) tell('Cleaning up. Ctrl-C again stops at once.');
}

/** Opens warmbox, here or on a server, for the length of `work`. */
export async function withSession(command: Command, work: (session: Session) => Promise<void>): Promise<void> {
  const box = await openBox(command);
  catchSignals();
  whenStopped().then(() => setTimeout(askForPatience, PATIENCE_MS).unref());
  try {
    await work({ box, json: wantsJson(command), signal: stopped.signal });
  } finally {
    await box.close();
  }
}
