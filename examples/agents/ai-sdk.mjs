import { createOpenAICompatible } from '@ai-sdk/openai-compatible';
import { generateText, stepCountIs } from 'ai';
import { Warmbox } from 'warmbox';
import { prepareAgent } from 'warmbox/ai';

const { WARMBOX_MODEL_URL: baseURL, WARMBOX_MODEL, WARMBOX_MODEL_API_KEY: apiKey } = process.env;
const model = createOpenAICompatible({ name: 'endpoint', baseURL, apiKey })(WARMBOX_MODEL);

const box = await Warmbox.open();
try {
  const files = [{ name: 'note.txt', data: 'Setup runs only once.' }];
  const { system, tools } = await prepareAgent(box.chat('writer', 'chat-1'), { files });
  const { text } = await generateText({ model, system, tools, prompt: 'How long is it?', stopWhen: stepCountIs(20) });
  console.log(text);
} finally {
  await box.close();
}
