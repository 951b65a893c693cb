import type { ModelTool, ToolContext, ToolResult } from './define-tool.js';
import { editFile } from './edit-file.js';
import { find } from './find.js';
import { getFileUrl } from './get-file-url.js';
import { grep } from './grep.js';
import { ls } from './ls.js';
import { readFile } from './read-file.js';
import { shell } from './shell.js';
import { writeFile } from './write-file.js';

export const modelTools: ModelTool[] = [shell, readFile, writeFile, editFile, grep, find, ls, getFileUrl];

export async function callTool(name: string, input: unknown, context: ToolContext): Promise<ToolResult> {
  const tool = modelTools.find((candidate) => candidate.name === name);
  if (tool) return tool.call(input, context);
  const names = modelTools.map((known) => known.name).join(', ');
  return { output: `There is no tool named ${name.slice(0, 100)}. Use one of: ${names}.`, isError: true };
}
