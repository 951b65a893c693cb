import { readdirSync, readFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { Warmbox } from 'warmbox';
import { publishSkills } from './fixtures.js';
import { descendantsOf } from './machine.js';
import { figureOf, oneSpawn, type Report, scratchFolder, sideBySide } from './measure.js';

const CHATS = 1000;
const IDLE_SECONDS = 10;

function sum(pids: number[], read: (pid: number) => number): number {
  return pids.reduce((total, pid) => total + read(pid), 0);
}

const pssMb = (pid: number): number =>
  Number(/^Pss:\s+(\d+)/m.exec(readFileSync(`/proc/${pid}/smaps_rollup`, 'utf8'))?.[1]) / 1024;
const cpuMs = (pid: number): number =>
  sum(
    readdirSync(`/proc/${pid}/task`).map(Number),
    (task) => Number.parseInt(readFileSync(`/proc/${pid}/task/${task}/schedstat`, 'utf8'), 10) / 1e6,
  );

export async function run(report: Report): Promise<void> {
  const box = await Warmbox.open({ dataDir: scratchFolder(), maxAwake: CHATS });
  try {
    // Taken first: a process with a thousand children spawns more slowly, which would flatter the ratio.
    const { spawn } = await sideBySide({ spawn: oneSpawn }, { rounds: 500 });
    await box.apps.save({ id: 'app', snapshot: true, skills: await publishSkills(box, 1) });
    const chats = Array.from({ length: CHATS }, (_, index) => box.chat('app', `${index}`));
    for (let first = 0; first < CHATS; first += 10)
      await Promise.all(chats.slice(first, first + 10).map((chat) => chat.exec('true')));
    // V8 tidies its heap once, a while after a process goes quiet.
    await delay(20_000);

    const pids = [process.pid, ...descendantsOf(process.pid)];
    const [before, ownBefore] = [sum(pids.slice(1), cpuMs), process.cpuUsage()];
    await delay(IDLE_SECONDS * 1000);
    const own = process.cpuUsage(ownBefore);
    const usedMs = sum(pids.slice(1), cpuMs) - before + (own.user + own.system) / 1000;
    const note = 'the owner process included';
    report({
      name: '1,000 awake idle chats: PSS for each',
      note,
      figure: figureOf([sum(pids, pssMb) / CHATS]),
      unit: 'MB',
      target: { atMost: 11 },
    });
    report({
      name: '1,000 awake idle chats: CPU for all',
      note,
      figure: figureOf([usedMs / IDLE_SECONDS / 10]),
      unit: '% of a core',
      target: { atMost: 1 },
    });

    const { turn } = await sideBySide(
      { turn: async (round) => chats[round % CHATS]?.prepare() },
      { rounds: 5 * CHATS, warmUp: CHATS },
    );
    report({
      name: 'warm turns across all 1,000',
      figure: turn,
      baseline: { name: 'spawn', figure: spawn },
      target: { atMost: 0.5 },
    });
  } finally {
    await box.close();
  }
}
