import type { Channel } from '../../wire/channel.js';
import type { Exit, GuestCalls } from '../../wire/protocol.js';
import { envWith } from './environment.js';
import { runJob } from './run.js';
import { requireTool, runTool } from './run-tool.js';
import { quote } from './scripts.js';

type Size = GuestCalls['terminal']['note'];

const sttyArguments = ({ cols, rows }: Size): string[] => ['cols', String(cols), 'rows', String(rows)];

/** util-linux `script` provides the pseudo-terminal, which Node cannot open. */
export async function terminal(params: GuestCalls['terminal']['params'], channel: Channel): Promise<Exit> {
  const bash = requireTool('bash');
  const env = { TERM: 'xterm-256color', ...envWith(params.env), SHELL: bash };
  if (env.TERM === 'dumb') env.TERM = 'xterm-256color';
  const setSize = [requireTool('stty'), ...sttyArguments(params)].join(' ');
  const inner = `${setSize}; ${requireTool('tty')} >&4; exec -a bash ${bash} -i 4>&-`;
  const script = `exec ${quote(requireTool('script'))} -qefc ${quote(inner)} /dev/null 4>&2 2>&1`;

  let stderr: ((data: Buffer) => undefined) | undefined;
  const device = new Promise<string>((resolve) => {
    stderr = (data) => void resolve(data.toString().trim());
  });
  let wanted: Size | undefined;
  let resized: Promise<unknown> = device;
  async function applySize(): Promise<void> {
    const size = wanted;
    wanted = undefined;
    if (size) await runTool('stty', ['-F', await device, ...sttyArguments(size)]).catch(() => {});
  }
  channel.onNote = (text) => {
    wanted = JSON.parse(text);
    resized = resized.then(applySize);
  };
  const stdout = (data: Buffer): Promise<void> => channel.write(data);
  const job = { script, cwd: params.cwd, env, stdin: true, stdout, stderr, beforeInput: () => resized };
  return (await runJob(job, channel)).exit;
}
