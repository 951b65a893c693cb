import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { promisify } from 'node:util';
import { expect, test } from 'vitest';
import { tempFolder } from '../support/folders.js';
import { scriptedModel } from '../support/scripted-model.js';

const manual = readFileSync('docs/agents.md', 'utf8');

test.each(['ai-sdk.mjs', 'mcp-stdio.json', 'mcp-http.json'])('the manual shows %s as it is', (name) => {
  expect(manual).toContain(readFileSync(`examples/agents/${name}`, 'utf8'));
});

test("the manual's commands and its AI SDK example run a skill", async () => {
  const calls = [
    { tool: 'sandbox_read_file', input: { path: 'absent' } },
    { tool: 'sandbox_shell', input: { command: 'word-count user_files/note.txt' } },
  ];
  const { model, requests } = await scriptedModel({ calls }, (body) => ({ text: body.messages.at(-1).content }));
  const settings = { WARMBOX_DATA_DIR: tempFolder(), WARMBOX_MODEL_URL: model.url, WARMBOX_MODEL: model.name };
  const [, commands] = manual.match(/```sh\n(.*?)```/s);
  const script = `warmbox() { node dist/cli.cjs "$@" >&2; }\n${commands}node examples/agents/ai-sdk.mjs`;
  const { stdout } = await promisify(execFile)('bash', ['-ec', script], { env: { ...process.env, ...settings } });

  expect(stdout.trim()).toBe('4 words');
  expect(requests[0].body.messages[0].content).toContain('<name>word-count</name>');
  expect(requests[1].body.messages.at(-2).content).toContain('/workspace/absent does not exist');
});
