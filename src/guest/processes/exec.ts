import { WarmboxError } from '../../api/errors.js';
import type { Signal } from '../../api/inputs.js';
import type { Channel } from '../../wire/channel.js';
import { type Exit, type GuestCalls, STDERR, STDOUT } from '../../wire/protocol.js';
import { envWith } from './environment.js';
import { sendSignal } from './kill-tree.js';
import { runJob } from './run.js';
import { commandScript } from './scripts.js';
import type { Shell } from './shell.js';

export async function exec(params: GuestCalls['exec']['params'], channel: Channel): Promise<Exit> {
  const { command, cwd, stdin, timeoutMs } = params;
  if (command.includes('\0')) {
    throw new WarmboxError(
      'INVALID_INPUT',
      'The command holds a NUL character. Pass binary data on stdin or in a file.',
    );
  }
  const env = envWith(params.env);
  const signals: Signal[] = [];
  let delivered = 0;
  let shell: Shell | undefined;
  function deliverSignals(): void {
    // To the whole group, as a terminal does, since bash would not pass them on.
    if (!shell || shell.hasExited()) return;
    for (const signal of signals.slice(delivered)) sendSignal(-shell.pid, signal);
    delivered = signals.length;
  }
  channel.onNote = (text) => {
    const { signal }: GuestCalls['exec']['note'] = JSON.parse(text);
    signals.push(signal);
    deliverSignals();
  };
  function onStart(started: Shell): void {
    shell = started;
    deliverSignals();
  }
  const wasSignalled = (): boolean => delivered > 0;
  const stdout = (data: Buffer): Promise<void> => channel.write(data, STDOUT);
  const stderr = (data: Buffer): Promise<void> => channel.write(data, STDERR);
  const job = { ...commandScript(command, env), cwd, env, stdin, timeoutMs, stdout, stderr, onStart, wasSignalled };
  return (await runJob(job, channel)).exit;
}
