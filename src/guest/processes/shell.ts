import { spawn } from 'node:child_process';
import { closeSync, constants, openSync } from 'node:fs';
import { Socket } from 'node:net';
import type { Variables } from '../../api/chat.js';
import { WarmboxError } from '../../api/errors.js';
import { explain } from '../failures.js';
import { OutputPipe } from './output-pipe.js';
import { requireTool } from './run-tool.js';
import { newTag, type Tag, tagCommand } from './tags.js';

export type Ending = { code: number | null; signal: NodeJS.Signals | null };

/** A bash that is ready, in a session of its own, and waits to be told what to run. */
export type Shell = {
  pid: number;
  tag: Tag;
  env: Variables;
  stdin: Socket | undefined;
  stdout: OutputPipe;
  stderr: OutputPipe;
  exited: Promise<Ending>;
  hasExited(): boolean;
  /** Once only. Resolves to false if the shell died without having read the script. */
  run(script: string): Promise<boolean>;
};

// Node can only make socket pairs, on which `> /dev/stderr` and `cat /dev/stdin` fail. So bash makes real pipes, and the
// guest opens their other ends through /proc. A here-string is a pipe without a fork, from bash 5.1 on.
const pipeTo = (redirection: string): string =>
  `exec 4<<<''; if [[ -p /dev/fd/4 ]]; then read -ru4 _; else exec 4< <(:); fi; exec ${redirection}/dev/fd/4 4<&-`;

// On one line, so that error messages count lines as `bash -c` does.
function bootScript(tag: Tag, stdin: boolean): string {
  return [
    ...[...(stdin ? ['5<'] : []), '6>', '7>'].map(pipeTo),
    // The first to be killed for memory, so that the guest lives to report it.
    `{ ${tagCommand(tag)}; echo 1000 >/proc/self/oom_score_adj; } 2>/dev/null || :`,
    'echo >&3',
    'read -ru3 -N2000000000 || :',
    // Only now: while `echo` is redirected, /proc would show the guest the wrong stdout.
    `exec 3<&- ${stdin ? '0<&5-' : ''} 1>&6- 2>&7-`,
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

let bash: string | undefined;

export function startShell(wanted: Variables, stdin: boolean): Promise<Shell> {
  // That file is for the bash that runs the command, not for this one.
  const { BASH_ENV: _, ...env } = wanted;
  const tag = newTag();
  return new Promise<Shell>((resolve, reject) => {
    bash ??= requireTool('bash');
    const child = spawn(bash, ['-c', bootScript(tag, stdin)], {
      argv0: 'bash',
      cwd: '/',
      env,
      detached: true,
      stdio: ['ignore', 'ignore', 'ignore', 'pipe'],
    });
    child.on('error', reject);
    const { pid } = child;
    const control = child.stdio?.[3];
    if (pid === undefined || !(control instanceof Socket)) return;
    const stuck = setTimeout(() => child.kill('SIGKILL'), BOOT_TIMEOUT_MS);
    let ending: Ending | undefined;
    const exited = new Promise<Ending>((announce) => {
      child.on('exit', (code, signal) => {
        ending = { code, signal };
        announce(ending);
        clearTimeout(stuck);
        if (ready) return;
        const cause = `bash ended as it started (${signal ?? `exit code ${code}`})`;
        reject(new WarmboxError('SANDBOX_UNAVAILABLE', `${cause}. Try again; if it persists, clear the chat.`));
      });
    });
    let ready = false;
    control.on('error', () => {});
    control.once('data', () => {
      try {
        clearTimeout(stuck);
        const run = (script: string): Promise<boolean> => {
          if (control.destroyed || control.readableEnded) return Promise.resolve(false);
          control.end(script);
          return new Promise((closed) => control.on('close', (hadError) => closed(!hadError)));
        };
        resolve({ pid, tag, env, exited, hasExited: () => ending !== undefined, run, ...openEnds(pid, stdin) });
        ready = true;
      } catch (error) {
        child.kill('SIGKILL');
        reject(error);
      }
    });
  }).catch((error: unknown) => {
    throw explain(error, 'bash');
  });
}
