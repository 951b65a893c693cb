import { setTimeout as delay } from 'node:timers/promises';
import { Warmbox } from 'warmbox';
import { publishSkills, skillFolder, toFirstOutput } from './fixtures.js';
import { kilobytesIn } from './machine.js';
import { type Case, figureOf, oneBwrap, oneSpawn, type Report, scratchFolder, sideBySide, timed } from './measure.js';

const setups = {
  pandas: 'pip install --quiet pandas',
  npm: 'npm install --no-audit --no-fund typescript@5 eslint@9 webpack@5 jest@29 express@4 @babel/preset-env@7',
};

let chats = 0;

function newChat(box: Warmbox, app: string, start: string): Case {
  return {
    run: () => toFirstOutput(box.chat(app, `${++chats}`), start),
    after: () => box.chat(app, `${chats}`).remove(),
  };
}

async function kindsOfStart(box: Warmbox, name: string, entrypoint: string, report: Report): Promise<void> {
  await box.skills.publish(skillFolder(name, entrypoint));
  const app = { skills: [name], setupTimeoutSeconds: 600 };
  await box.apps.save({ ...app, id: `${name}-spare`, spares: 1 });
  await box.apps.save({ ...app, id: `${name}-cold` });
  await box.apps.save({ ...app, id: name, snapshot: true });
  await box.apps.warm(name);

  const { cold } = await sideBySide({ cold: newChat(box, `${name}-cold`, 'cold') }, { rounds: 3, warmUp: 0 });
  report({ name: `${name}: new chat, cold`, figure: cold });

  const { snapshot, bwrap } = await sideBySide(
    { snapshot: newChat(box, name, 'snapshot'), bwrap: oneBwrap },
    { rounds: 50, batch: 10 },
  );
  report({
    name: `${name}: new chat from a snapshot`,
    figure: snapshot,
    baseline: { name: 'bwrap', figure: bwrap },
    target: { atMost: 10 },
  });

  // Each of these spares runs the whole setup, so there are few. The baseline is taken while the next one is ready.
  const spares: number[] = [];
  const spawns: number[] = [];
  for (let round = 0; round < 5; round++) {
    await box.apps.warm(`${name}-spare`);
    await delay(100);
    for (let count = 0; count < 20; count++) spawns.push(await timed(oneSpawn));
    spares.push(await toFirstOutput(box.chat(`${name}-spare`, `${round}`), 'spare'));
  }
  await box.apps.remove(`${name}-spare`);
  const baseline = { name: 'spawn', figure: figureOf(spawns) };
  report({ name: `${name}: new chat from a spare`, figure: figureOf(spares), baseline, target: { atMost: 5 } });

  const chat = box.chat(name, 'warm');
  await chat.prepare();
  const { warm } = await sideBySide(
    { warm: { before: () => delay(20), run: () => toFirstOutput(chat, 'warm') } },
    { rounds: 50 },
  );
  report({ name: `${name}: a later turn`, figure: warm, baseline });
}

async function snapshotSizes(box: Warmbox, report: Report): Promise<void> {
  const skills = await publishSkills(box, 50);
  const fill = (megabytes: number): string =>
    `for i in $(seq ${megabytes}); do head -c 1M /dev/urandom > /opt/$i; done`;
  const apps = { small: [1, 1], large: [1024, 1], many: [1, 50] } as const;
  for (const [id, [megabytes, count]] of Object.entries(apps)) {
    await box.apps.save({
      id,
      snapshot: true,
      startupScript: fill(megabytes),
      skills: skills.slice(0, count),
      setupTimeoutSeconds: 600,
    });
    await box.apps.warm(id);
  }
  const start = (id: string): Case => newChat(box, id, 'snapshot');
  const { small, large, many } = await sideBySide(
    { small: start('small'), large: start('large'), many: start('many') },
    { rounds: 40 },
  );
  const baseline = { name: '1 MB, 1 skill', figure: small };
  report({ name: 'new chat from a snapshot of 1 GB', figure: large, baseline, target: { atMost: 1.5 } });
  report({ name: 'new chat from a snapshot of 50 skills', figure: many, baseline, target: { atMost: 1.5 } });
}

async function crowd(box: Warmbox, dataDir: string, app: string, report: Report): Promise<void> {
  const disk: number[] = [];
  let crowded: ReturnType<Warmbox['chat']>[] = [];
  let before = 0;
  const all: Case = {
    async before() {
      crowded = Array.from({ length: 100 }, () => box.chat(app, `${++chats}`));
      before = kilobytesIn(dataDir);
    },
    run: () => Promise.all(crowded.map((chat) => toFirstOutput(chat, 'snapshot'))),
    async after() {
      disk.push((kilobytesIn(dataDir) - before) / crowded.length);
      await Promise.all(crowded.map((chat) => chat.remove()));
    },
  };
  const { bwrap } = await sideBySide({ bwrap: oneBwrap }, { rounds: 100 });
  const { hundred } = await sideBySide({ hundred: all }, { rounds: 3, warmUp: 0 });
  report({
    name: `100 new chats at once from the ${app} snapshot, until all answer`,
    figure: hundred,
    baseline: { name: 'bwrap', figure: bwrap },
    target: { atMost: 700 },
  });
  report({
    name: `disk for a chat from the ${app} snapshot`,
    figure: figureOf(disk),
    unit: 'KB',
    target: { atMost: 200 },
  });
}

export async function run(report: Report): Promise<void> {
  const dataDir = scratchFolder();
  const box = await Warmbox.open({ dataDir });
  try {
    for (const [name, entrypoint] of Object.entries(setups)) await kindsOfStart(box, name, entrypoint, report);
    for (const name of Object.keys(setups)) await crowd(box, dataDir, name, report);
    await snapshotSizes(box, report);
  } finally {
    await box.close();
  }
}
