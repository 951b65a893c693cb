import { readdirSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { type Chat, Warmbox } from 'warmbox';
import { skillFolder } from './fixtures.js';
import { descendantsOf, kilobytesIn } from './machine.js';
import { figureOf, type Report, scratchFolder } from './measure.js';

const SECONDS = Number(process.env.SOAK_SECONDS ?? 600);
const CHATS = 100;

export async function run(report: Report): Promise<void> {
  const dataDir = scratchFolder();
  const errors: unknown[] = [];
  const box = await Warmbox.open({ dataDir, spares: 1, onBackgroundError: (error) => errors.push(error) });
  const versions = Array.from({ length: 12 }, (_, index) => skillFolder('soaked', `echo ${index} > installed`));
  await box.skills.publish(versions[0] ?? '');
  for (const id of ['plain', 'shared'])
    await box.apps.save({ id, startupScript: 'export MODE=on', skills: ['soaked'], snapshot: id === 'shared' });

  const end = Date.now() + SECONDS * 1000;
  let turns = 0;
  async function converse(chat: Chat): Promise<void> {
    while (Date.now() < end) {
      const { steps } = await chat.prepare();
      const word = `${turns++}`;
      await chat.files.write('note', word);
      const { stdout } = await chat.exec('test -s skills/soaked/installed && echo $MODE $(cat note)');
      if (stdout !== `on ${word}\n`) throw new Error(`A turn gave ${JSON.stringify({ stdout, steps })}`);
      const roll = Math.random();
      if (roll < 0.02) await chat.clear();
      else if (roll < 0.03) await chat.remove();
      else if (roll < 0.04) await chat.reclaim();
      else if (roll < 0.07) await chat.sleep();
      await delay(Math.random() * 3000);
    }
  }

  const samples: Record<string, number>[] = [];
  async function publishAndSample(): Promise<void> {
    for (let round = 1; Date.now() < end; round++) {
      await delay((SECONDS * 1000) / 60);
      if (round % 2 === 0) await box.skills.publish(versions[(round / 2) % versions.length] ?? '');
      if (round % 6 === 0) await box.gc();
      samples.push({
        'memory, MB': process.memoryUsage.rss() / 2 ** 20,
        'file descriptors': readdirSync('/proc/self/fd').length,
        processes: descendantsOf(process.pid).length,
        'disk, MB': kilobytesIn(dataDir) / 1024,
      });
    }
  }

  const chats = Array.from({ length: CHATS }, (_, index) => box.chat(index % 2 ? 'plain' : 'shared', `${index}`));
  await Promise.all(
    [...chats.map(converse), publishAndSample()].map((work) => work.catch((error) => errors.push(error))),
  );
  await box.close();
  for (const error of errors.slice(0, 5)) console.error(error);

  report({
    name: `errors in ${turns.toLocaleString('en-US')} turns on ${CHATS} chats over ${SECONDS} s`,
    figure: figureOf([errors.length]),
    unit: '',
    target: { atMost: 0 },
  });
  const quarter = Math.floor(samples.length / 4);
  for (const name of Object.keys(samples[0] ?? {})) {
    const during = (index: number) =>
      figureOf(samples.slice(index * quarter, (index + 1) * quarter).map((sample) => sample[name] ?? 0));
    report({
      name: `${name}, last quarter`,
      figure: during(3),
      unit: '',
      baseline: { name: 'third quarter', figure: during(2) },
      target: { atMost: 1.15 },
    });
  }
}
