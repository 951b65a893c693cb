import type { Chat, SendOptions } from '../api/chat.js';
import { cancelled, toWarmboxError, WarmboxError } from '../api/errors.js';
import { MAX_COMMAND_BYTES, plainText } from '../api/inputs.js';
import type { ModelOptions } from '../api/options.js';
import { limit, parseInput } from '../api/parse-input.js';
import type { Message, MessagePart, SendResult } from '../api/results/message.js';
import { newId } from '../store/ids.js';
import { startReply } from './reply.js';
import { skillsPrompt } from './skills-prompt.js';
import { shell } from './tools/shell.js';

export type SendContext = {
  chat: Chat;
  model?: ModelOptions;
  instructions?: string;
  save(message: Message): Promise<void>;
};

const EARLIER_MESSAGES = 100;

const messageSchema = plainText.refine(
  (text) => Buffer.byteLength(text) <= MAX_COMMAND_BYTES,
  limit('It is over the limit of 1 MiB. Attach it as a file.'),
);

function configured(model: ModelOptions | undefined): ModelOptions {
  if (model) return model;
  throw new WarmboxError(
    'MODEL_UNAVAILABLE',
    'No model is configured. Set WARMBOX_MODEL_URL to an OpenAI-compatible endpoint, WARMBOX_MODEL to the name of a ' +
      'model and, if it needs a key, WARMBOX_MODEL_API_KEY.',
  );
}

/** A whole turn. Once the sandbox is prepared, the message and the reply are stored however the turn ends. */
export async function sendMessage(context: SendContext, message: string, options: SendOptions): Promise<SendResult> {
  const { chat, instructions } = context;
  const { shell: asCommand, ...turn } = options;
  if (parseInput(messageSchema, message, 'message').trim() === '' && (asCommand || !turn.files?.length)) {
    throw new WarmboxError('INVALID_INPUT', 'The message is empty. Write something to send.');
  }
  const model = asCommand ? undefined : configured(context.model);

  const report = await chat.prepare(turn);
  turn.onEvent?.({ type: 'prepared', report });
  const earlier = model ? await chat.messages({ limit: EARLIER_MESSAGES }) : [];
  const store = async (role: Message['role'], parts: MessagePart[]): Promise<Message> => {
    const stored = { id: newId(), turnId: report.id, at: Date.now(), role, parts };
    await context.save(stored);
    return stored;
  };
  const attachments = report.files.map((path): MessagePart => ({ type: 'file', path }));
  const asked = await store('user', [{ type: 'text', text: message }, ...attachments]);

  const reply = startReply(chat, turn);
  let text: string;
  try {
    if (model) {
      const { runModel } = await import('./run-model.js');
      const system = [instructions, skillsPrompt(report)].filter(Boolean).join('\n\n');
      await runModel({ model, system, earlier, asked, signal: turn.signal }, reply);
      text = reply.parts.flatMap((part) => (part.type === 'text' ? [part.text] : [])).join('\n\n');
    } else {
      text = (await reply.runTool({ callId: newId(), tool: shell.name, input: { command: message } })).output;
    }
  } catch (thrown) {
    const error = turn.signal?.aborted ? cancelled() : toWarmboxError(thrown);
    await store('assistant', [...reply.parts, { type: 'error', text: error.message }]);
    throw error;
  }
  return { text, reply: await store('assistant', reply.parts), report };
}
