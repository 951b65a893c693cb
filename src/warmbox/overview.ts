import type { Overview } from '../api/results/system.js';
import { countReadySpares } from '../lifecycle/app-status.js';
import { didSucceed } from '../setup/run-setup.js';
import { countSandboxesByOwner } from '../store/chats.js';
import { failingTurns, latestStarts, readCounters } from '../store/turns.js';
import type { Core } from './core.js';

const SHOWN = 100;
const startKinds = ['warm', 'wake', 'spare', 'snapshot', 'cold'] as const;

export async function overviewOf(core: Core): Promise<Overview> {
  const { db } = core.store;
  await core.journal.flush();
  const sandboxes = { awake: 0, asleep: 0, spare: await countReadySpares(core) };
  const { alive } = await core.owner.survey();
  for (const { owner, count } of await countSandboxesByOwner(db)) {
    sandboxes[owner !== null && alive.has(owner) ? 'awake' : 'asleep'] += count;
  }
  const counters = await readCounters(db);
  const starts = await Promise.all(startKinds.map((kind) => latestStarts(db, kind, SHOWN)));
  const failingSteps = (await failingTurns(db, SHOWN)).flatMap(({ app, chat, report }) =>
    report.steps
      .filter((step) => !didSucceed(step))
      .map((step) => ({ app, chat, turnId: report.id, at: report.at, step })),
  );
  return {
    sandboxes,
    turns: counters.get('turns') ?? 0,
    savedMs: counters.get('savedMs') ?? 0,
    starts: starts.flat().sort((a, b) => a.at - b.at),
    failingSteps: failingSteps.slice(0, SHOWN),
  };
}
