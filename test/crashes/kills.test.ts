import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { Warmbox } from '../../src/index.js';
import { output } from '../support/chats.js';
import { tempFolder } from '../support/folders.js';
import { expectNothingLeaked, sandboxProcesses } from './leaks.js';

const KILLS = Number(process.env.KILLS ?? 20);
const operations = ['publish', 'deploy', 'setup', 'snapshot', 'reclaim', 'clear', 'gc'];
const fractions = fc.sample(fc.noBias(fc.integer({ min: 0, max: 1000 })), {
  seed: Number(process.env.SEED ?? 6),
  numRuns: KILLS,
});

const dataDir = tempFolder();
const source = join(tempFolder(), 'crasher');
const acknowledged = { version: [], file: [], cleared: [] };

/** Lets the operation run once, to learn how long it takes, then kills its owner that far into the second. */
async function crash(operation, round, thousandths) {
  const args = [join(import.meta.dirname, 'owner.mjs'), dataDir, source, operation, round];
  const owner = spawn(process.execPath, args, { stdio: ['ignore', 'pipe', 'inherit'] });
  const closed = once(owner, 'close');
  let began;
  let took;
  for await (const line of createInterface(owner.stdout)) {
    const { phase, ...facts } = JSON.parse(line);
    for (const [kind, value] of Object.entries(facts)) acknowledged[kind].push(value);
    if (phase === 'end') took ??= performance.now() - began;
    if (phase === 'begin') began = performance.now();
    if (phase === 'begin' && took) setTimeout(() => owner.kill('SIGKILL'), (took * thousandths) / 1000);
  }
  return closed;
}

/** Its steps have all really finished in it, and its skill is whole. */
async function expectSetUp(box, chat) {
  const { steps, warnings } = await chat.prepare();
  expect([warnings, steps.filter(({ status }) => !['ran', 'skipped', 'restored'].includes(status))]).toEqual([[], []]);
  const marker = (await box.apps.get(chat.app)).startupScript.split(' ').at(-1);
  const check = `ls ${marker} skills/crasher/done >/dev/null && cat skills/crasher/files/* | uniq -c | awk '{print $1}'`;
  expect(await output(chat, check)).toBe('75000');
}

async function expectNothingLost(box, round) {
  const versions = (await box.skills.versions('crasher')).map(({ versionId }) => versionId);
  expect(versions).toEqual(expect.arrayContaining(acknowledged.version));
  const main = box.chat('plain', 'main');
  await expectSetUp(box, main);
  for (const tag of acknowledged.file)
    expect((await main.files.readText(`acknowledged/${tag}`)) === tag.repeat(20_000), tag).toBe(true);
  const cleared = box.chat('plain', 'cleared');
  await expectSetUp(box, cleared);
  const left = (await output(cleared, 'ls acknowledged 2>/dev/null; true')).split('\n');
  expect(left.filter((tag) => acknowledged.cleared.includes(tag))).toEqual([]);
  const { items } = await box.chats.list({ app: 'shared' });
  for (const id of [...items.map(({ id }) => id), `after-${round}`]) {
    await expectSetUp(box, box.chat('shared', id));
    await box.chat('shared', id).remove();
  }
}

test(
  `${KILLS} kills of the owner at random moments lose nothing, use nothing half-made, and leak nothing`,
  async () => {
    expect(await crash('first', 0, 0)).toEqual([0, null]);
    for (const [index, fraction] of fractions.entries()) {
      const operation = operations[index % operations.length];
      expect(await crash(operation, index + 1, fraction)).toEqual([null, 'SIGKILL']);
      const errors = [];
      const box = await Warmbox.open({
        dataDir,
        busyWaitSeconds: 0.001,
        onBackgroundError: (error) => errors.push(error),
      });
      try {
        await expectNothingLost(box, index);
        expect(sandboxProcesses('crasher')).not.toEqual([]);
        await box.gc();
        await box.close();
        expect(errors).toEqual([]);
        await expectNothingLeaked(dataDir, 'crasher', { snapshots: 1 });
      } catch (error) {
        await box.close();
        throw new Error(`After kill ${index + 1}, ${fraction / 10}% into ${operation}`, { cause: error });
      }
    }
  },
  KILLS * 30_000,
);
