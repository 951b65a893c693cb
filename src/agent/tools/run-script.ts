import { posix } from 'node:path';
import { shellQuote } from '../../api/content.js';
import { WarmboxError } from '../../api/errors.js';
import { plainText } from '../../api/inputs.js';
import { HOME, WORKSPACE } from '../../wire/protocol.js';
import { MAX_BYTES } from '../truncate.js';
import type { ToolContext } from './define-tool.js';

// Well past what is shown, so that a cut is always noticed, and never falls inside a secret that is then shown unmasked.
const CAPTURED_BYTES = 4 * MAX_BYTES;
const KILLED_BY_SIGPIPE = 141;

/** Models often send an empty text for the default, which is the workspace. */
export const optionalPath = plainText.max(4096).optional();

/** An absolute path, which no program can take for an option. */
export function absolutePath(path: string): string {
  return posix.resolve(WORKSPACE, path.replace(/^~(?=\/|$)/, HOME));
}

/** A line of bash that ends its script, with the cause, unless `path` is of that kind. */
export function mustBe(kind: 'file' | 'folder' | 'file or folder', path: string): string {
  const word = shellQuote(path);
  const fail = (cause: string): string => `{ printf '%s\\n' ${shellQuote(`${path} ${cause}`)} >&2; exit 2; }`;
  const test = { file: `-f ${word}`, folder: `-d ${word}`, 'file or folder': `-f ${word} || -d ${word}` }[kind];
  return `[[ -e ${word} ]] || ${fail('does not exist. Look for it with sandbox_ls or sandbox_find.')}
[[ ${test} ]] || ${fail(`is not a ${kind}.`)}`;
}

/**
 * Runs a tool's own script, and returns the start of what it prints. Reading and searching happen in the sandbox,
 * so a huge file never crosses to this process, and secrets are masked as in any command's output.
 */
export async function runScript(lines: string[], { chat, signal }: ToolContext): Promise<Buffer> {
  const chunks: Uint8Array[] = [];
  let size = 0;
  // The image's own programs come first, whatever a script has done to PATH.
  const script = `PATH=/usr/bin:/bin:$PATH\n{\n${lines.join('\n')}\n} | head -c ${CAPTURED_BYTES}\nexit \${PIPESTATUS[0]}`;
  const result = await chat.exec(script, {
    signal,
    env: { LC_ALL: 'C.UTF-8' },
    onOutput({ stream, data }) {
      if (stream !== 'stdout' || size > CAPTURED_BYTES) return;
      chunks.push(data);
      size += data.length;
    },
  });
  if (result.exitCode === 0 || result.exitCode === KILLED_BY_SIGPIPE) return Buffer.concat(chunks);
  const cause = result.reason ?? (result.stderr.trim() || `The tool ended with exit code ${result.exitCode}.`);
  throw new WarmboxError(result.timedOut ? 'LIMIT_EXCEEDED' : 'INVALID_INPUT', cause);
}
