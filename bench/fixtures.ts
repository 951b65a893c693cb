import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import type { Chat, Warmbox } from 'warmbox';
import { scratchFolder } from './measure.js';

export function skillFolder(name: string, entrypoint: string): string {
  const folder = join(scratchFolder(), name);
  mkdirSync(folder);
  writeFileSync(
    join(folder, 'SKILL.md'),
    `---\nname: ${name}\ndescription: Stands in for a real skill in the benchmark.\n---\n`,
  );
  writeFileSync(join(folder, 'entrypoint.sh'), entrypoint);
  return folder;
}

/** Publishes `count` small skills, each with an entrypoint, and returns their names. */
export async function publishSkills(box: Warmbox, count: number, entrypoint = 'touch installed'): Promise<string[]> {
  const names = Array.from({ length: count }, (_, index) => `skill-${index}`);
  for (const name of names) await box.skills.publish(skillFolder(name, entrypoint));
  return names;
}

/** Times a turn and a command up to the command's first output, and checks that the chat started as it should. */
export async function toFirstOutput(chat: Chat, expected: string): Promise<number> {
  const began = performance.now();
  let elapsed: number | undefined;
  const { start, steps } = await chat.prepare();
  await chat.exec('echo ready', {
    onOutput() {
      elapsed ??= performance.now() - began;
    },
  });
  const failed = steps.find(({ status }) => status === 'failed' || status === 'timeout');
  if (failed) throw new Error(`A step failed: ${failed.reason}\n${failed.log}`);
  if (start !== expected || elapsed === undefined)
    throw new Error(`Expected a ${expected} start with output, and got ${start}.`);
  return elapsed;
}
