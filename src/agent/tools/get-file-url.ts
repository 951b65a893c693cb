import * as z from 'zod';
import { pathSchema } from '../../api/inputs.js';
import { defineTool } from './define-tool.js';
import { absolutePath, mustBe, runScript } from './run-script.js';

export const getFileUrl = defineTool({
  name: 'sandbox_get_file_url',
  description: 'Get download links to files in the sandbox, to give to the user. A link works for 2 hours.',
  readOnly: true,
  input: z.strictObject({ paths: z.array(pathSchema).min(1).max(50).describe('Such as ["report.pdf"].') }),
  async run(input, context) {
    const paths = input.paths.map(absolutePath);
    const checks = paths.map((path) => mustBe('file', path));
    await runScript(checks, context);
    const link = async (path: string): Promise<string> =>
      `${path}: ${await context.chat.files.url(path, { expiresInSeconds: 7200 })}`;
    return (await Promise.all(paths.map(link))).join('\n');
  },
});
