import { createHash, randomUUID } from 'node:crypto';
import { posix } from 'node:path';
import { shellQuote } from '../../api/content.js';
import type { ToolContext } from './define-tool.js';
import { runScript } from './run-script.js';

export type Swap = { path: string; before: Buffer; after: Buffer };

/**
 * Gives all the files their new bytes, unless one has changed since it was read. The check runs under a lock in the
 * sandbox, because other clients of the chat may be editing too.
 */
export async function swapFiles(swaps: Swap[], context: ToolContext): Promise<boolean> {
  const { chat, signal } = context;
  const staged = swaps.map((swap) => ({
    ...swap,
    copy: posix.join(posix.dirname(swap.path), `.edit-${randomUUID()}`),
  }));
  const checks = staged.map(({ path, before }) => {
    const hash = createHash('sha256').update(before).digest('hex');
    return `[[ $(sha256sum < ${shellQuote(path)}) == ${hash}* ]] || { echo changed; exit; }`;
  });
  const moves = staged.map(({ path, copy }) => {
    const [from, to] = [shellQuote(copy), shellQuote(path)];
    return `chmod --reference=${to} ${from} && mv -f ${from} ${to} || exit`;
  });

  let swapped = false;
  try {
    for (const { copy, after } of staged) await chat.files.write(copy, after, { signal });
    const output = await runScript(['exec 9>/tmp/.edit.lock && flock 9 || exit', ...checks, ...moves], context);
    swapped = output.length === 0;
    return swapped;
  } finally {
    if (!swapped) await Promise.allSettled(staged.map(({ copy }) => chat.files.remove(copy)));
  }
}
