import { WarmboxError } from '../../api/errors.js';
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
  let onStart: ((shell: Shell) => void) | undefined;
  const started = new Promise<Shell>((resolve) => {
    onStart = resolve;
  });
  channel.onNote = (text) => {
    const { signal }: GuestCalls['exec']['note'] = JSON.parse(text);
    // To the whole group, as a terminal does, since bash would not pass it on.
    void started.then((shell) => shell.hasExited() || sendSignal(-shell.pid, signal));
  };
  const stdout = (data: Buffer): Promise<void> => channel.write(data, STDOUT);
  const stderr = (data: Buffer): Promise<void> => channel.write(data, STDERR);
  const job = { ...commandScript(command, env), cwd, env, stdin, timeoutMs, stdout, stderr, onStart };
  return (await runJob(job, channel)).exit;
}
