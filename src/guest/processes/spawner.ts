import { Socket } from 'node:net';
import type { Readable, Writable } from 'node:stream';
import type { Variables } from '../../api/chat.js';
import { FIRST_SPAWNER, frameScript, READ_SCRIPT, SPAWNER_LOOP } from '../../wire/spawner.js';
import { failure } from '../failures.js';
import { imageEnv } from './environment.js';
import { sendSignal, statusOf } from './kill-tree.js';
import { requireTool } from './run-tool.js';
import { otherPids } from './tags.js';

export type Ending = {
  exitCode: number;
  signal?: string;
  /** The shell died before it had read its script. */
  unread?: boolean;
  /** It was the spawner that died, so the shell may still be running. */
  orphaned?: boolean;
};

type Child = {
  onReady(pid: number): void;
  onEnd(ending: Ending): void;
  onFailure(error: Error): void;
};

/** A shell prints this once it waits for its script. */
export const SAY_READY = 'echo "@ready $BASHPID"';

/** Not "bash", so that a workload's `killall -9 bash` does not end the programs that are running beside it. */
const NAME = 'spawner';
const SIGNALLED = 128;
const STRAY_SIGNALS = 'HUP INT QUIT TERM USR1 USR2';
const IDLE_MS = 2000;

const PREPARE = [
  `trap '' ${STRAY_SIGNALS}`,
  'BASH_ARGV0=bash',
  `printf ${NAME} >/proc/self/comm || :`,
  'exec 2>&1',
].join('; ');

// Job control is on just for the fork, which gives the shell a process group and leaves its signals alone. A killed shell
// may have left part of its script in the pipe, so then the spawner reports that and ends.
const FORK = [
  `set -m; { set +m; trap - ${STRAY_SIGNALS}; ${READ_SCRIPT} && eval "$REPLY"; } & set +m`,
  'wait $! && REPLY=0 || REPLY=$?',
  'echo "@exit $REPLY"',
  `((REPLY <= ${SIGNALLED})) || { ! read -rN1 || echo @unread; exit; }`,
].join('; ');

function signalName(number: number): string {
  const { signals } = process.getBuiltinModule('node:os').constants;
  return Object.entries(signals).find(([, known]) => known === number)?.[0] ?? `signal ${number}`;
}

let sessions = new Map<number, number>();

/** Whether anything else is in the session that `leader` leads. Each process is looked at once. */
function hasCompany(leader: number): boolean {
  sessions = new Map(otherPids().map((pid) => [pid, sessions.get(pid) ?? statusOf(pid).session]));
  return [...sessions].some(([pid, session]) => session === leader && pid !== leader);
}

/** Those that have the image's environment, and no shell. */
const idle: Spawner[] = [];

/**
 * A bash that leads a session, forks one shell at a time and waits for it. It forks several times faster than Node does,
 * and Node would report a death by a real-time signal as exit 0.
 */
export class Spawner {
  private child: Child | undefined;
  private ending: Ending | undefined;
  private hasComplained = false;
  private partLine = '';
  private idleTimer: NodeJS.Timeout | undefined;

  constructor(
    readonly pid: number,
    private readonly requests: Writable,
    replies: Readable,
    private readonly isShared: boolean,
  ) {
    requests.on('error', () => {});
    replies.on('error', () => {}).on('close', () => this.closed());
    replies.on('data', (chunk: Buffer) => {
      const lines = (this.partLine + chunk.toString('latin1')).split('\n');
      this.partLine = lines.pop() ?? '';
      for (const line of lines) this.hear(line);
    });
    this.send(PREPARE);
  }

  /** To its shell, if it has one. */
  send(...scripts: string[]): void {
    if (this.ending) this.ending.unread = true;
    else this.requests.write(scripts.map(frameScript).join(''));
  }

  fork(body: string, child: Child): void {
    clearTimeout(this.idleTimer);
    this.child = child;
    this.hasComplained = false;
    // The shell reads `body` itself: the spawner would keep its secrets, and quote it when it complains of a signal.
    this.send(FORK, body);
  }

  kill(): void {
    sendSignal(this.pid, 'SIGKILL');
  }

  /** Waits a while for more work. */
  rest(): void {
    if (!this.isShared) return void this.requests.destroy();
    idle.push(this);
    this.idleTimer = setTimeout(() => this.retire(), IDLE_MS);
  }

  retire(): void {
    if (idle.includes(this)) idle.splice(idle.indexOf(this), 1);
    clearTimeout(this.idleTimer);
    this.requests.destroy();
  }

  private hear(line: string): void {
    const [word, number] = line.split(' ');
    if (word === '@ready') this.child?.onReady(Number(number));
    else if (word === '@exit') this.exited(Number(number));
    else if (word === '@unread' && this.ending) this.ending.unread = true;
    else if (/^\w+: fork/.test(line)) {
      // Bash would go on trying for 15 s.
      this.child?.onFailure(failure('EAGAIN', 'bash'));
      this.kill();
    } else if (/^\w+: /.test(line)) this.hasComplained = true;
  }

  private exited(exitCode: number): void {
    if (exitCode > SIGNALLED) {
      // Only its complaint tells a signal from `exit 170`.
      this.ending = { exitCode, signal: this.hasComplained ? signalName(exitCode - SIGNALLED) : undefined };
      this.retire();
      return;
    }
    const { child } = this;
    this.child = undefined;
    this.rest();
    child?.onEnd({ exitCode });
  }

  private closed(): void {
    this.retire();
    this.child?.onEnd(this.ending ?? { exitCode: SIGNALLED + 9, signal: 'SIGKILL', orphaned: true });
  }
}

/** A spawner with exactly `env` for one shell, or else any that has the image's environment. */
export async function takeSpawner(env?: Variables): Promise<Spawner> {
  for (let waiting = env ? undefined : idle.pop(); waiting; waiting = idle.pop()) {
    // A command's session must be its own, or its timeout and its `pkill -s 0` would end an earlier one's servers.
    if (!hasCompany(waiting.pid)) return waiting;
    waiting.retire();
  }
  const { spawn } = await import('node:child_process');
  return new Promise((resolve, reject) => {
    // With a socket as its stdin, bash would read ~/.bashrc.
    const bash = spawn(requireTool('bash'), ['--norc', '-c', SPAWNER_LOOP], {
      argv0: NAME,
      cwd: '/',
      env: env ?? imageEnv(),
      detached: true,
      stdio: ['pipe', 'pipe', 'ignore'],
    });
    bash.on('error', reject);
    if (bash.pid !== undefined) resolve(new Spawner(bash.pid, bash.stdin, bash.stdout, env === undefined));
  });
}

/** Takes over the spawner that booted while Node did. */
export function adoptSpawner(pid: number): void {
  // These are from the bash that started both.
  for (const name of ['SHLVL', '_', 'LC_ALL', 'LD_LIBRARY_PATH']) delete process.env[name];
  const requests = new Socket({ fd: FIRST_SPAWNER.requests, readable: false });
  new Spawner(pid, requests, new Socket({ fd: FIRST_SPAWNER.replies, writable: false }), true).rest();
}
