import type { CommandOptions } from '../api/chat.js';
import { WarmboxError } from '../api/errors.js';
import type { ExecResult, ProcessLogs } from '../api/results/chat.js';
import type { OpenCall } from '../sandbox/guest.js';
import { newId } from '../store/ids.js';
import { commandFor } from './command.js';
import type { Session } from './session.js';
import { ready } from './turn.js';

const ENDED_KEPT = 20;

/** The end of a process's output, read by position. */
class ProcessLog {
  private bytes = Buffer.alloc(0);
  private length = 0;
  private dropped = 0;

  constructor(private readonly keep: number) {}

  push(piece: Uint8Array): void {
    if (this.length + piece.length > this.bytes.length) {
      const kept = this.bytes.subarray(Math.max(0, this.length - this.keep), this.length);
      this.dropped += this.length - kept.length;
      this.length = kept.length;
      this.bytes = Buffer.concat([kept], 2 * kept.length + piece.length);
    }
    this.bytes.set(piece, this.length);
    this.length += piece.length;
  }

  read(from: number): Omit<ProcessLogs, 'running'> {
    const oldest = Math.max(0, this.length - this.keep);
    let start = Math.min(Math.max(from - this.dropped, oldest), this.length);
    while (start < this.length && ((this.bytes[start] ?? 0) & 0xc0) === 0x80) start++;
    const text = this.bytes.toString('utf8', start, this.length);
    return { text, next: this.dropped + this.length, truncated: from < this.dropped + oldest };
  }
}

export type RunningProcess = { call: OpenCall<'exec'>; log: ProcessLog; result: Promise<ExecResult>; running: boolean };
export type ProcessTable = Map<string, RunningProcess>;

export async function spawn(
  session: Session,
  text: string,
  options: CommandOptions,
): Promise<{ id: string; result: Promise<ExecResult> }> {
  const place = await ready(session, 'commands');
  const { limits } = place.app.settings;
  session.processes ??= new Map();
  const table = session.processes;
  const ended = [...table].filter(([, { running }]) => !running);
  if (table.size - ended.length >= limits.processes) {
    throw new WarmboxError('LIMIT_EXCEEDED', `This chat has ${limits.processes} processes running. Kill some first.`);
  }
  for (const [id] of ended.slice(0, -ENDED_KEPT)) table.delete(id);

  const log = new ProcessLog(limits.outputKb * 1024);
  const { params, onData, finish } = commandFor(session, place, text, {
    ...options,
    hasStdin: true,
    onOutput: ({ data }) => log.push(data),
  });
  const call = place.sandbox.guest.open('exec', params, { onData });
  const result = finish(call.result).finally(() => {
    process.running = false;
  });
  const process: RunningProcess = { call, log, result, running: true };
  const id = newId();
  table.set(id, process);
  return { id, result };
}

export async function findProcess(session: Session, id: string): Promise<RunningProcess> {
  // If another process holds the chat, this sends the call there.
  if (!session.processes?.has(id)) await session.inTurn(() => session.hold(false));
  const process = session.processes?.get(id);
  if (process) return process;
  throw new WarmboxError(
    'NOT_FOUND',
    `This chat has no process "${id.slice(0, 100)}". A chat forgets its processes when it sleeps.`,
  );
}
