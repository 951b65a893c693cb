import * as z from 'zod';
import { shellQuote } from '../../api/content.js';
import { WarmboxError } from '../../api/errors.js';
import { pathSchema } from '../../api/inputs.js';
import { MAX_LINES, truncate, withNotes } from '../truncate.js';
import { defineTool } from './define-tool.js';
import { refuseUtf16 } from './encoding.js';
import { absolutePath, mustBe, runScript } from './run-script.js';

export const readFile = defineTool({
  name: 'sandbox_read_file',
  description:
    'Read a text file in the sandbox, up to 2000 lines or 50 KiB a call. For PDF, Office files, images and archives, ' +
    'extract the text with sandbox_shell first.',
  readOnly: true,
  input: z.strictObject({
    path: pathSchema.describe('Absolute, or relative to /workspace.'),
    offset: z.int().min(1).optional().describe('The first line to read, counted from 1.'),
    limit: z.int().min(1).optional().describe('How many lines to read.'),
  }),
  async run({ path: given, offset = 1, limit = MAX_LINES }, context) {
    const path = absolutePath(given);
    const word = shellQuote(path);
    const bytes = await runScript([mustBe('file', path), `tail -n +${offset} ${word}`], context);
    if (offset === 1) refuseUtf16(path, bytes);
    if (bytes.subarray(0, 8192).includes(0)) {
      throw new WarmboxError('INVALID_INPUT', `${path} is a binary file. Extract its text with sandbox_shell.`);
    }
    if (bytes.length === 0 && offset > 1) {
      throw new WarmboxError('INVALID_INPUT', `${path} has fewer than ${offset} lines. Use a smaller offset.`);
    }
    if (bytes.length === 0) return '[The file is empty]';

    const { text, lines, cut } = truncate(new TextDecoder().decode(bytes), 'head', { lines: limit });
    const next = `Read on with offset=${offset + lines}.`;
    const restOfLine = `sed -n ${offset}p ${word} | tail -c +${Buffer.byteLength(text) + 1} | head -c 50000`;
    return withNotes(
      text,
      text.includes('\uFFFD') && '\uFFFD stands for bytes that are not UTF-8. iconv converts other encodings.',
      cut === 'lines' && `Lines ${offset} to ${offset + lines - 1} are shown. ${next}`,
      cut === 'line' && `Line ${offset} is cut. See more of it with sandbox_shell: ${restOfLine}. ${next}`,
    );
  },
});
