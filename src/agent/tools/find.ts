import * as z from 'zod';
import { plainText } from '../../api/inputs.js';
import { firstEntries } from '../truncate.js';
import { defineTool } from './define-tool.js';
import { absolutePath, mustBe, optionalPath, runScript } from './run-script.js';
import { relativeLines, SKIPPED_FOLDERS, walk } from './walk.js';

export const find = defineTool({
  name: 'sandbox_find',
  description: `Find files and folders in the sandbox by a glob. Skips ${SKIPPED_FOLDERS.join(', ')}.`,
  readOnly: true,
  input: z.strictObject({
    pattern: plainText.min(1).max(4096).describe('Such as *.csv, src/**/*.ts or *.{png,jpg}.'),
    path: optionalPath.describe('The folder to search. Default: /workspace.'),
    limit: z.int().min(1).max(5000).optional().describe('The most paths to show. Default: 1000.'),
  }),
  async run({ pattern, path = '.', limit = 1000 }, context) {
    const root = absolutePath(path);
    const print = `\\( -type d -printf '%p/\\n' -o -print \\)`;
    const output = await runScript([mustBe('folder', root), `${walk(root, pattern, print)} | sort`], context);
    const cure = 'Raise limit, or narrow the pattern or path.';
    return firstEntries(relativeLines(output), cure, { lines: limit }) || '[No matches]';
  },
});
