import { statSync } from 'node:fs';
import type { Variables } from '../../api/chat.js';
import { WarmboxError } from '../../api/errors.js';
import type { Channel } from '../../wire/channel.js';
import { type Exit, type Flood, WORKSPACE } from '../../wire/protocol.js';
import { attempt } from '../failures.js';
import { forceFolder } from '../files/remove.js';
import { openEgress } from '../network.js';
import { endFlood } from './flood.js';
import { pause } from './kill-tree.js';
import type { OutputSink } from './output-pipe.js';
import { quote } from './scripts.js';
import type { Shell } from './shell.js';
import { replaceSpare, takeShell } from './spare-shell.js';
import type { Tag } from './tags.js';

export type Job = {
  script: string;
  cwd: string;
  env: Variables;
  timeoutMs?: number;
  /** Feed it the channel's data. */
  stdin?: boolean;
  /** It neither forks nor uses the network. */
  isBuiltin?: boolean;
  stdout?: OutputSink;
  stderr?: OutputSink;
  onStart?(shell: Shell): void;
  /** Whether its caller has sent it a signal. */
  wasSignalled?(): boolean;
  /** Awaited before each piece of stdin. */
  beforeInput?(): Promise<unknown>;
};

const TIMEOUT_EXIT_CODE = 124;
const MAX_TIMER_MS = 2 ** 31 - 1;
/** Helpers such as the `tee` of `exec > >(tee log)` end just after their shell. */
export const LINGER_MS = 25;

function checkFolder(cwd: string): void {
  const stats = attempt(() => statSync(cwd));
  if (stats?.isDirectory()) return;
  // Every call starts there, so a chat that has removed it could otherwise never make it again.
  if (cwd === WORKSPACE) forceFolder(cwd);
  else if (stats) throw new WarmboxError('INVALID_INPUT', `The working folder ${cwd} is a file. Name a folder as cwd.`);
  else throw new WarmboxError('NOT_FOUND', `The working folder ${cwd} does not exist. Make it first, or change cwd.`);
}

function feedStdin({ stdin }: Shell, job: Job, channel: Channel): void {
  if (!stdin) return;
  const write = async (data: Buffer): Promise<void> => {
    await job.beforeInput?.();
    await new Promise((written) => stdin.write(data, written));
  };
  channel.inbox.read(write).then(
    () => stdin.end(),
    () => {},
  );
}

async function finishOutput({ stdout, stderr }: Shell): Promise<void> {
  const drain = (): boolean => [stdout.drain(), stderr.drain()].includes(true);
  if (drain()) {
    await pause(LINGER_MS);
    drain();
  }
  stdout.abandon();
  stderr.abandon();
}

/** Runs a script until its shell exits. A timeout or a cancel ends all that it started; otherwise that lives on. */
export async function runJob(job: Job, channel: Channel, earlierFlood?: Flood): Promise<{ exit: Exit; tag: Tag }> {
  checkFolder(job.cwd);
  const flood = earlierFlood ?? (job.isBuiltin ? undefined : await endFlood());
  const taking = takeShell(job.env, job.stdin === true);
  const [{ shell, prelude }] = await Promise.all([taking, job.isBuiltin || openEgress()]);
  if (job.stdout) shell.stdout.sendTo(job.stdout);
  if (job.stderr) shell.stderr.sendTo(job.stderr);
  if (!channel.isStopped)
    shell.run(`unset REPLY; cd -P ${quote(job.cwd)} || exit; unset OLDPWD; ${prelude}${job.script}`);

  let over = false;
  let killing: Promise<void> | undefined;
  let timedOut = false;
  const kill = (): void => {
    if (!over) killing ??= shell.kill();
  };
  const expire = (): void => {
    timedOut = true;
    kill();
  };
  const timer = job.timeoutMs === undefined ? undefined : setTimeout(expire, Math.min(job.timeoutMs, MAX_TIMER_MS));
  channel.onStop(kill);
  feedStdin(shell, job, channel);
  job.onStart?.(shell);

  // Exit, not close: "server &" keeps the pipes open.
  const { exitCode, signal, unread, orphaned } = await shell.exited;
  clearTimeout(timer);
  if (orphaned) kill();
  await killing;
  await finishOutput(shell);
  await killing;
  over = true;
  shell.stdin?.destroy();
  replaceSpare();
  channel.throwIfStopped();
  // Another command killed the spare shell just as it was taken.
  if (unread && !timedOut && !job.stdin && !job.wasSignalled?.()) return runJob(job, channel, flood);
  if (timedOut) return { exit: { exitCode: TIMEOUT_EXIT_CODE, timedOut, flood }, tag: shell.tag };
  return { exit: { exitCode, signal, timedOut, flood }, tag: shell.tag };
}
