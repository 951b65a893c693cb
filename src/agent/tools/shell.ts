import { randomUUID } from 'node:crypto';
import * as z from 'zod';
import { commandSchema } from '../../api/inputs.js';
import { truncate, withNotes } from '../truncate.js';
import { defineTool, type ToolContext } from './define-tool.js';

const REDIRECT = 'To see all of it, redirect the command to a file.';

/** Saves the output, since running a command again to see more of it may repeat what it did. */
async function whereTheRestIs(output: string, whole: boolean, { chat, signal }: ToolContext): Promise<string> {
  const path = `/tmp/tool-output/${randomUUID().slice(0, 8)}.log`;
  try {
    await chat.files.write(path, output, { signal });
  } catch {
    return REDIRECT;
  }
  const where = `is in ${path}: use sandbox_read_file or sandbox_grep.`;
  return whole ? `All of it ${where}` : `More of it ${where} ${REDIRECT}`;
}

export const shell = defineTool({
  name: 'sandbox_shell',
  description:
    'Run a bash command in the Linux sandbox, starting in /workspace. Files last between commands; cd and variables ' +
    'do not. Returns stdout and stderr together, cut to the last 2000 lines or 50 KiB.',
  readOnly: false,
  input: z.strictObject({
    command: commandSchema.describe('The command. It gets no input.'),
    timeout: z.number().min(1).max(600).optional().describe('Seconds after which it is ended.'),
  }),
  async run({ command, timeout }, context) {
    const { chat, signal, onOutput } = context;
    // One pipe keeps the two streams in order, and one line keeps the numbers in bash's messages right.
    const result = await chat.exec(`exec 2>&1; ${command}`, {
      signal,
      timeoutMs: timeout && Math.round(timeout * 1000),
      onOutput: onOutput && ((output) => onOutput(output.text)),
    });
    const output = result.stdout + result.stderr;
    const shown = truncate(output, 'tail');
    const rest = shown.cut === 'nothing' ? REDIRECT : await whereTheRestIs(output, !result.truncated, context);
    const isError = result.exitCode !== 0;
    const text = withNotes(
      shown.text,
      (shown.cut !== 'nothing' || result.truncated) && `Only the end of the output is shown. ${rest}`,
      ...result.warnings,
      result.reason,
      isError && `Exit code ${result.exitCode}`,
    );
    return { output: text || '[No output]', isError };
  },
});
