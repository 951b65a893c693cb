import { writeFileSync } from 'node:fs';
import type { Channel } from '../../wire/channel.js';
import type { GuestCalls } from '../../wire/protocol.js';
import { attempt } from '../failures.js';
import { readSmallText } from '../files/read.js';
import { forceFolder } from '../files/remove.js';
import { withScratch } from '../files/scratch.js';
import { readExports, savingExports } from './exports.js';
import { commandLinesOf, pause } from './kill-tree.js';
import { LINGER_MS, runJob } from './run.js';
import { freshBash } from './scripts.js';
import type { Tag } from './tags.js';

type Step = GuestCalls['step'];

const MAX_SCRIPT_BYTES = 1024 * 1024;
const MAX_APPENDED_BYTES = 256 * 1024;

const withUnixLines = (text: string): string => text.replace(/^\uFEFF/, '').replaceAll('\r\n', '\n');

function scriptFile(script: Step['params']['script'], scratch: string): string {
  if ('text' in script) {
    writeFileSync(`${scratch}/startup.sh`, withUnixLines(script.text));
    return `${scratch}/startup.sh`;
  }
  // Mended where it is, because scripts find their folder by their own path. One with binary data is left alone.
  const text = readSmallText(script.path, MAX_SCRIPT_BYTES) ?? '';
  if (/^(?:\uFEFF|[^\n]*\r\n)/.test(text) && !text.includes('\uFFFD')) {
    attempt(() => writeFileSync(script.path, withUnixLines(text)));
  }
  return script.path;
}

async function leftRunning(tag: Tag): Promise<string[]> {
  if (commandLinesOf(tag).length === 0) return [];
  await pause(LINGER_MS);
  return commandLinesOf(tag);
}

async function runStep(params: Step['params'], channel: Channel, scratch: string): Promise<Step['result']> {
  const { cwd, timeoutMs, captureExports } = params;
  for (const folder of params.mkdirs) forceFolder(folder);
  const files = { WARMBOX_ENV: `${scratch}/env`, WARMBOX_ON_WAKE: `${scratch}/on-wake` };
  for (const file of Object.values(files)) writeFileSync(file, '');
  const path = scriptFile(params.script, scratch);
  const saved = `${scratch}/exports`;
  const bash = captureExports ? freshBash('-c', savingExports('. "$0"', saved), path) : freshBash(path);
  const env = { ...params.env, ...files };
  const stdout = (data: Buffer): Promise<void> => channel.write(data);
  const { exit, tag } = await runJob({ script: `${bash} 2>&1`, cwd, env, timeoutMs, stdout, stderr: stdout }, channel);
  return {
    ...exit,
    exports: (captureExports && readExports(saved, env)) || {},
    leftRunning: await leftRunning(tag),
    envFile: readSmallText(files.WARMBOX_ENV, MAX_APPENDED_BYTES) ?? '',
    onWake: readSmallText(files.WARMBOX_ON_WAKE, MAX_APPENDED_BYTES) ?? '',
  };
}

let previous: Promise<unknown> = Promise.resolve();

export function step(params: Step['params'], channel: Channel): Promise<Step['result']> {
  const result = previous.then(() => withScratch((scratch) => runStep(params, channel, scratch)));
  previous = result.catch(() => {});
  return result;
}
