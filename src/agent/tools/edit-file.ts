import * as z from 'zod';
import type { Chat } from '../../api/chat.js';
import { chunksOf, shellQuote } from '../../api/content.js';
import { messageOf, WarmboxError } from '../../api/errors.js';
import { pathSchema } from '../../api/inputs.js';
import { defineTool, type ToolContext } from './define-tool.js';
import { type Edit, replaceOnce } from './replace-once.js';
import { absolutePath, mustBe, runScript } from './run-script.js';
import { type Swap, swapFiles } from './swap-files.js';

const MAX_EDITED_BYTES = 16 * 1024 * 1024;
const ATTEMPTS = 20;

const latestEdits = new Map<string, Promise<unknown>>();

/** Edits from this process take turns, so only another process can make one start again. */
async function inTurn<Result>(chat: Chat, work: () => Promise<Result>): Promise<Result> {
  const key = `${chat.app}/${chat.id}`;
  const edit = (latestEdits.get(key) ?? Promise.resolve()).then(work, work);
  latestEdits.set(key, edit);
  try {
    return await edit;
  } finally {
    if (latestEdits.get(key) === edit) latestEdits.delete(key);
  }
}

/** A link stays a link, and two names of one file are edited as one. */
async function withRealPaths(edits: Edit[], context: ToolContext): Promise<Edit[]> {
  const paths = edits.map(({ path }) => absolutePath(path));
  const script = [...paths.map((path) => mustBe('file', path)), `realpath -z ${paths.map(shellQuote).join(' ')}`];
  const real = (await runScript(script, context)).toString().split('\0');
  return edits.map((edit, index) => ({ ...edit, path: real[index] ?? edit.path }));
}

async function readUpTo(path: string, room: number, { chat, signal }: ToolContext): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  for await (const chunk of chunksOf(await chat.files.stream(path, { signal }))) {
    size += chunk.length;
    if (size > room) {
      throw new WarmboxError(
        'LIMIT_EXCEEDED',
        `${path} is past the 16 MiB that one call edits. Use sed in sandbox_shell.`,
      );
    }
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

async function planSwaps(edits: Edit[], context: ToolContext): Promise<Swap[]> {
  const swaps = new Map<string, Swap>();
  let room = MAX_EDITED_BYTES;
  for (const [index, edit] of edits.entries()) {
    let swap = swaps.get(edit.path);
    if (!swap) {
      const before = await readUpTo(edit.path, room, context);
      room -= before.length;
      swap = { path: edit.path, before, after: before };
      swaps.set(edit.path, swap);
    }
    try {
      swap.after = replaceOnce(swap.after, edit);
    } catch (error) {
      throw new WarmboxError('INVALID_INPUT', `No file was changed. Entry ${index + 1}: ${messageOf(error)}`);
    }
  }
  return [...swaps.values()];
}

const entrySchema = z.strictObject({
  path: pathSchema.describe('Absolute, or relative to /workspace.'),
  oldContent: z.string().min(1, 'must not be empty').describe('The exact text to replace. It must occur exactly once.'),
  newContent: z.string().describe('The text to put in its place.'),
});

export const editFile = defineTool({
  name: 'sandbox_edit_file',
  description: 'Replace exact text in files in the sandbox. The entries apply in order; if one fails, none applies.',
  readOnly: false,
  input: z.strictObject({ entries: z.array(entrySchema).min(1).max(100) }),
  run: ({ entries }, context) =>
    inTurn(context.chat, async () => {
      const edits = await withRealPaths(entries, context);
      for (let attempt = 0; attempt < ATTEMPTS; attempt++) {
        const swaps = await planSwaps(edits, context);
        if (await swapFiles(swaps, context)) return `Edited ${swaps.map(({ path }) => path).join(', ')}.`;
      }
      throw new WarmboxError(
        'IN_USE',
        'No file was changed: something keeps writing to one. Stop that, then try again.',
      );
    }),
});
