import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { jsonSchema, type ModelMessage, streamText, type ToolSet } from 'ai';
import type { Cancellable } from '../api/chat.js';
import type { ModelOptions } from '../api/options.js';
import type { Message } from '../api/results/message.js';
import { modelError } from './model-error.js';
import { modelMessages, toolMessage } from './model-messages.js';
import type { Reply, ToolCall } from './reply.js';
import { modelTools } from './tools/index.js';

const DEFAULT_MAX_STEPS = 30;
const RETRIES = 3;

type ModelTurn = Cancellable & { model: ModelOptions; system: string; earlier: Message[]; asked: Message };

type Answer = { calls: ToolCall[]; said: ModelMessage[]; stoppedShort?: string };

// With no `execute`, the SDK only reports calls. They run here, in order, and only once their answer has come whole.
const tools: ToolSet = Object.fromEntries(
  modelTools.map(({ name, description, parameters }) => [name, { description, inputSchema: jsonSchema(parameters()) }]),
);

const shortStops: Record<string, string> = {
  length: 'The model reached its limit of tokens. Ask it to go on.',
  'content-filter': "The endpoint's content filter ended the reply.",
};

async function ask({ model, system, signal }: ModelTurn, messages: ModelMessage[], reply: Reply): Promise<Answer> {
  const baseURL = model.url.replace(/\/chat\/completions\/?$/, '');
  const provider = createOpenAICompatible({ name: 'warmbox', baseURL, apiKey: model.apiKey?.trim() });
  // Ends the request when the stream is left early, so that the endpoint stops generating.
  const left = new AbortController();
  const result = streamText({
    model: provider.chatModel(model.name),
    system,
    messages,
    tools,
    maxRetries: RETRIES,
    abortSignal: signal ? AbortSignal.any([signal, left.signal]) : left.signal,
    // The default prints the error, with any key that the endpoint quoted. It is in the stream too.
    onError() {},
  });
  try {
    const calls: ToolCall[] = [];
    for await (const part of result.fullStream) {
      if (part.type === 'error') throw part.error;
      if (part.type === 'text-delta') reply.say(part.text);
      if (part.type === 'tool-call') calls.push({ callId: part.toolCallId, tool: part.toolName, input: part.input });
    }
    signal?.throwIfAborted();
    const finish = await result.finishReason;
    if (finish === 'error') throw new Error('Its answer broke off');
    const said = (await result.response).messages.filter(({ role }) => role === 'assistant');
    return { calls, said, stoppedShort: shortStops[finish] };
  } catch (error) {
    left.abort();
    throw modelError(error, model);
  }
}

/** Lets the model work until it answers without calling a tool. */
export async function runModel(turn: ModelTurn, reply: Reply): Promise<void> {
  const messages = modelMessages(turn.earlier, turn.asked);
  const maxSteps = turn.model.maxSteps ?? DEFAULT_MAX_STEPS;
  for (let step = 0; step < maxSteps; step++) {
    const { calls, said, stoppedShort } = await ask(turn, messages, reply);
    if (stoppedShort) reply.parts.push({ type: 'error', text: stoppedShort });
    if (stoppedShort || calls.length === 0) return;
    messages.push(...said);
    for (const call of calls) messages.push(toolMessage(call, await reply.runTool(call)));
  }
  reply.parts.push({ type: 'error', text: `The model was stopped after ${maxSteps} steps. Ask it to go on.` });
}
