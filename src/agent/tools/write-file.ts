import * as z from 'zod';
import { pathSchema } from '../../api/inputs.js';
import { defineTool } from './define-tool.js';
import { absolutePath } from './run-script.js';

export const writeFile = defineTool({
  name: 'sandbox_write_file',
  description: 'Create or replace a file in the sandbox. Missing folders are made.',
  readOnly: false,
  input: z.strictObject({
    path: pathSchema.describe('Absolute, or relative to /workspace.'),
    content: z.string().describe('The whole text of the file.'),
  }),
  async run({ path, content }, { chat, signal }) {
    await chat.files.write(absolutePath(path), content, { signal });
    return `Wrote ${Buffer.byteLength(content)} bytes to ${absolutePath(path)}.`;
  },
});
