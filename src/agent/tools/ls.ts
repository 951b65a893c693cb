import * as z from 'zod';
import { shellQuote } from '../../api/content.js';
import { firstEntries } from '../truncate.js';
import { defineTool } from './define-tool.js';
import { absolutePath, mustBe, optionalPath, runScript } from './run-script.js';

export const ls = defineTool({
  name: 'sandbox_ls',
  description: 'List a folder in the sandbox, hidden files included. The name of a folder ends with /.',
  readOnly: true,
  input: z.strictObject({
    path: optionalPath.describe('Default: /workspace.'),
    limit: z.int().min(1).max(5000).optional().describe('The most entries to show. Default: 500.'),
  }),
  async run({ path = '.', limit = 500 }, context) {
    const folder = absolutePath(path);
    const print = `\\( -xtype d -printf '%f/\\n' -o -printf '%f\\n' \\)`;
    const list = `find -H ${shellQuote(folder)} -mindepth 1 -maxdepth 1 ${print} | sort`;
    const output = await runScript([mustBe('folder', folder), list], context);
    const cure = 'Raise limit, or use sandbox_find with a pattern.';
    return firstEntries(output.toString(), cure, { lines: limit }) || '[The folder is empty]';
  },
});
