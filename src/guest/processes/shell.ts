import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Variables } from '../../api/chat.js';
import { WarmboxError } from '../../api/errors.js';
import { READ_SCRIPT } from '../../wire/spawner.js';
import { explain } from '../failures.js';
import { imageEnv } from './environment.js';
import { killTree, sendSignal } from './kill-tree.js';
import { OutputPipe } from './output-pipe.js';
import { changeEnv } from './scripts.js';
import { type Ending, SAY_READY, type Spawner, takeSpawner } from './spawner.js';
import { liveTags, newTag, type Tag, tagCommand } from './tags.js';

/** A bash that is ready, in a process group and a session of its own, and waits to be told what to run. */
export type Shell = {
  pid: number;
  tag: Tag;
  env: Variables;
  stdin: Socket | undefined;
  stdout: OutputPipe;
  stderr: OutputPipe;
  exited: Promise<Ending>;
  hasExited(): boolean;
  /** Once only. */
  run(script: string): void;
  /** Ends it and all that it started, and makes `exited` resolve even if a workload has stopped the spawner. */
  kill(): Promise<void>;
};

// Node can only make socket pairs, on which `> /dev/stderr` and `cat /dev/stdin` fail. So the shell makes real pipes, and
// the guest opens their other ends through /proc. A here-string is a pipe without a fork, from bash 5.1 on.
const pipeTo = (redirection: string): string =>
  `exec 4<<<''; if [[ -p /dev/fd/4 ]]; then read -ru4 _; else exec 4< <(:); fi; exec ${redirection}/dev/fd/4 4<&-`;

function bootScript(tag: Tag, stdin: boolean): string {
  return [
    ...[...(stdin ? ['5<'] : []), '6>', '7>'].map(pipeTo),
    // The first to be killed for memory, so that the guest lives to report it.
    `{ ${tagCommand(tag)}; echo 1000 >/proc/self/oom_score_adj; } || :`,
    SAY_READY,
    // From here on, the end of the spawner's output means that the spawner has gone.
    'exec >&2',
    `${READ_SCRIPT} || exit`,
    // Only now, as the guest looks for the pipes at the descriptors above.
    `exec ${stdin ? '0<&5-' : '</dev/null'} 1>&6- 2>&7-`,
    'SECONDS=0',
    'eval "$REPLY"',
  ].join('; ');
}

function openEnds(pid: number, stdin: boolean): Pick<Shell, 'stdin' | 'stdout' | 'stderr'> {
  const opened: number[] = [];
  function open(fd: number, mode: number): number {
    const end = openSync(`/proc/${pid}/fd/${fd}`, mode | constants.O_NONBLOCK);
    opened.push(end);
    return end;
  }
  try {
    const stdout = open(6, constants.O_RDONLY);
    const stderr = open(7, constants.O_RDONLY);
    return {
      stdin: stdin ? new Socket({ fd: open(5, constants.O_WRONLY), readable: false }).on('error', () => {}) : undefined,
      stdout: new OutputPipe(stdout),
      stderr: new OutputPipe(stderr),
    };
  } catch (error) {
    for (const end of opened) closeSync(end);
    throw error;
  }
}

const BOOT_TIMEOUT_MS = 20_000;

function forkShell(spawner: Spawner, prelude: string, env: Variables, stdin: boolean): Promise<Shell> {
  const tag = newTag();
  return new Promise<Shell>((resolve, onFailure) => {
    const stuck = setTimeout(() => spawner.kill(), BOOT_TIMEOUT_MS);
    let shell: Shell | undefined;
    let ending: Ending | undefined;
    const exited = new Promise<Ending>((announce) => {
      function onEnd(ended: Ending): void {
        clearTimeout(stuck);
        liveTags.delete(tag);
        ending = ended;
        announce(ended);
        if (shell) return;
        const cause = `bash ended as it started (${ended.signal ?? `exit code ${ended.exitCode}`})`;
        onFailure(new WarmboxError('SANDBOX_UNAVAILABLE', `${cause}. Try again; if it persists, clear the chat.`));
      }
      spawner.fork(`exec 2>/dev/null; ${prelude}${bootScript(tag, stdin)}`, { onReady, onEnd, onFailure });
    });

    function onReady(pid: number): void {
      clearTimeout(stuck);
      const hasExited = (): boolean => ending !== undefined;
      function run(script: string): void {
        if (ending) ending.unread = true;
        else spawner.send(script);
      }
      async function kill(): Promise<void> {
        // Once the shell has exited, the spawner's session may be another command's.
        await killTree(pid, tag, !ending || ending.orphaned ? spawner.pid : undefined).catch(() => {});
        if (!ending) spawner.kill();
      }
      try {
        shell = { pid, tag, env, exited, hasExited, run, kill, ...openEnds(pid, stdin) };
        resolve(shell);
      } catch (error) {
        sendSignal(pid, 'SIGKILL');
        onFailure(error);
      }
    }
  });
}

export async function startShell(wanted: Variables, stdin: boolean): Promise<Shell> {
  // That file is for the bash that runs the command, not for this one.
  const { BASH_ENV: _, ...env } = wanted;
  const prelude = changeEnv(imageEnv(), env);
  try {
    return await forkShell(await takeSpawner(prelude === undefined ? env : undefined), prelude ?? '', env, stdin);
  } catch (error) {
    throw explain(error, 'bash');
  }
}
