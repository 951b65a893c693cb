import { jsonSchema, type ToolSet } from 'ai';
import type { Chat, PrepareOptions } from '../api/chat.js';
import type { TurnReport } from '../api/results/turn.js';
import { skillsPrompt } from './skills-prompt.js';
import { modelTools } from './tools/index.js';

export { skillsPrompt };

/** The chat's tools for the AI SDK. One that fails throws, which the SDK hands to the model as a tool error. */
export function sandboxTools(chat: Chat): ToolSet {
  const tools: ToolSet = {};
  for (const { name, description, parameters, call } of modelTools) {
    tools[name] = {
      description,
      inputSchema: jsonSchema(parameters()),
      async execute(input, { abortSignal }) {
        const { output, isError } = await call(input, { chat, signal: abortSignal });
        if (isError) throw new Error(output);
        return output;
      },
    };
  }
  return tools;
}

export type PreparedAgent = { system: string; tools: ToolSet; report: TurnReport };

/** Begins a turn, and returns what `generateText` and `streamText` need. Call it for each message of the user's. */
export async function prepareAgent(chat: Chat, options?: PrepareOptions): Promise<PreparedAgent> {
  const report = await chat.prepare(options);
  return { system: skillsPrompt(report), tools: sandboxTools(chat), report };
}
