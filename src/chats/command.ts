import { posix } from 'node:path';
import type { CommandOptions, ExecOptions, Output, Variables } from '../api/chat.js';
import { chunksOf } from '../api/content.js';
import type { ExecResult } from '../api/results/chat.js';
import { roundMs } from '../api/round-ms.js';
import { keepTail, maskSecrets } from '../sandbox/output.js';
import { describeExit, endedWithSandbox, warningsOf } from '../setup/describe-exit.js';
import { maskText } from '../setup/run-step.js';
import { type Exit, type GuestCalls, STDERR, WORKSPACE } from '../wire/protocol.js';
import { DRAFT_APP } from './chat-ref.js';
import { draftFolder } from './seed-draft.js';
import type { Session, TurnVariables } from './session.js';
import { type Ready, ready } from './turn.js';

const TIMEOUT_EXIT_CODE = 124;

/** An absolute path in the sandbox. It is not tidied: after a link, ".." means what the sandbox says. */
export function pathIn({ ref }: Session, path = '.'): string {
  if (posix.isAbsolute(path)) return path;
  const home = ref.app === DRAFT_APP ? draftFolder(ref.id) : WORKSPACE;
  return path === '.' ? home : `${home}/${path}`;
}

export function turnEnvironment(turn: TurnVariables, own?: Variables): Variables {
  return { ...turn.env, ...turn.secrets, ...own };
}

export function secretsOf(turn: TurnVariables, { app }: Ready): string[] {
  return [...Object.values(app.secrets), ...Object.values(turn.secrets)];
}

class OutputPiece implements Output {
  constructor(
    readonly stream: Output['stream'],
    readonly data: Buffer,
  ) {}

  get text(): string {
    return this.data.toString();
  }
}

export type Command = {
  params: GuestCalls['exec']['params'];
  onData(data: Buffer, lane: number): unknown;
  finish(exit: Promise<Exit>): Promise<ExecResult>;
};

/** All of a command but the call itself: what to send, and how its output and exit become a result. */
export function commandFor(
  session: Session,
  place: Ready,
  command: string,
  options: CommandOptions & Pick<ExecOptions, 'onOutput'> & { hasStdin: boolean; turn?: TurnVariables },
): Command {
  const { sandbox, app } = place;
  const { limits } = app.settings;
  const { onOutput, turn = session.turn, timeoutMs = limits.commandSeconds * 1000 } = options;
  const secrets = secretsOf(turn, place);
  const lane = (stream: Output['stream']): { tail: ReturnType<typeof keepTail>; take(data?: Buffer): unknown } => {
    const mask = maskSecrets(secrets);
    const tail = keepTail(limits.outputKb * 1024);
    return {
      tail,
      take(data) {
        const piece = data ? mask.push(data) : mask.flush();
        if (piece.length === 0) return undefined;
        tail.push(piece);
        return onOutput?.(new OutputPiece(stream, piece));
      },
    };
  };
  const stdout = lane('stdout');
  const stderr = lane('stderr');
  const refusals = sandbox.egress.refusalCount;
  const began = performance.now();
  return {
    params: {
      command,
      cwd: pathIn(session, options.cwd),
      env: turnEnvironment(turn, options.env),
      stdin: options.hasStdin,
      timeoutMs,
    },
    onData: (data, index) => (index === STDERR ? stderr : stdout).take(data),
    async finish(result) {
      const exit = await result.catch((error: unknown) => endedWithSandbox(sandbox, error));
      const durationMs = roundMs(performance.now() - began);
      await stdout.take();
      await stderr.take();
      const reason = await describeExit(sandbox, exit, timeoutMs);
      return {
        stdout: stdout.tail.text(),
        stderr: stderr.tail.text(),
        exitCode: exit.timedOut ? TIMEOUT_EXIT_CODE : exit.exitCode,
        timedOut: exit.timedOut,
        truncated: stdout.tail.truncated || stderr.tail.truncated,
        durationMs,
        ...(reason && { reason }),
        warnings: warningsOf(sandbox, exit, refusals).map((warning) => maskText(warning, secrets)),
      };
    },
  };
}

/** `turn` is the chat's latest unless given. */
export async function exec(
  session: Session,
  text: string,
  options: ExecOptions,
  turn?: TurnVariables,
): Promise<ExecResult> {
  const { signal, stdin } = options;
  const place = await ready(session, 'commands', signal);
  const { params, onData, finish } = commandFor(session, place, text, {
    ...options,
    turn,
    hasStdin: stdin !== undefined,
  });
  const input = stdin === undefined ? undefined : chunksOf(stdin);
  return finish(place.sandbox.guest.call('exec', params, { signal, onData, input }));
}
