import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { Readable } from 'node:stream';
import { pipeline } from 'node:stream/promises';
import { Warmbox } from 'warmbox';
import { skillFolder } from './fixtures.js';
import { figureOf, type Report, runProgram, scratchFolder, sideBySide } from './measure.js';

const megabyte = Buffer.alloc(2 ** 20, 'warmbox ');

async function* megabytes(count: number): AsyncGenerator<Uint8Array> {
  for (let sent = 0; sent < count; sent++) yield megabyte;
}

/** The same bytes, to or from this process through `cat`. */
async function throughCat(script: string, input?: AsyncIterable<Uint8Array>): Promise<void> {
  const child = spawn('bash', ['-c', script]);
  child.stdout.resume();
  await Promise.all([once(child, 'close'), input && pipeline(Readable.from(input), child.stdin)]);
}

async function streams(box: Warmbox, report: Report): Promise<void> {
  await box.apps.save({ id: 'plain' });
  const chat = box.chat('plain', 'chat');
  await chat.prepare();
  const file = join(scratchFolder(), 'file');
  const flood = 'head -c 1G /dev/zero | cat';
  const pairs = {
    'writing a 200 MB file': {
      ours: { before: () => chat.exec('rm -f file'), run: () => chat.files.write('file', megabytes(200)) },
      cat: { before: () => runProgram('rm', ['-f', file]), run: () => throughCat(`cat > ${file}`, megabytes(200)) },
    },
    'reading a 200 MB file': {
      ours: async () => {
        for await (const _ of await chat.files.stream('file'));
      },
      cat: () => throughCat(`cat ${file}`),
    },
    '1 GB of output': { ours: () => chat.exec(flood, { onOutput() {} }), cat: () => throughCat(flood) },
  };
  const before = process.memoryUsage.rss();
  for (const [name, cases] of Object.entries(pairs)) {
    const { ours, cat } = await sideBySide(cases, { rounds: 7 });
    report({ name, figure: ours, baseline: { name: 'a pipe through `cat`', figure: cat }, target: { atMost: 2 } });
  }
  const growth = (process.resourceUsage().maxRSS * 1024 - before) / 2 ** 20;
  report({ name: "growth of the owner's peak memory over all of those", figure: figureOf([growth]), unit: 'MB' });
}

async function smallFiles(box: Warmbox, report: Report): Promise<void> {
  const folder = skillFolder('many', 'true');
  for (let index = 0; index < 10_000; index++) {
    mkdirSync(join(folder, `${index % 100}`), { recursive: true });
    writeFileSync(join(folder, `${index % 100}`, `${index}.txt`), `file ${index}\n`.repeat(1 + (index % 200)));
  }
  const scratch = scratchFolder();
  await box.apps.save({ id: 'many' });
  const chat = box.chat('many', 'chat');
  await chat.prepare();
  const { ours, tar } = await sideBySide(
    {
      ours: {
        before: async (round) => writeFileSync(join(folder, 'round'), `${round}`),
        async run() {
          await box.skills.publish(folder);
          await box.apps.save({ id: 'many', skills: ['many'] });
          await chat.prepare();
        },
      },
      tar: (round) =>
        runProgram('sh', [
          '-c',
          'mkdir $2 && tar -cf $2.tar -C $1 . && tar -xf $2.tar -C $2',
          '-',
          folder,
          join(scratch, `${round}`),
        ]),
    },
    { rounds: 7 },
  );
  report({
    name: 'publishing and deploying 10,000 small files',
    figure: ours,
    baseline: { name: '`tar -c`, then `tar -x`', figure: tar },
    target: { atMost: 3 },
  });
}

export async function run(report: Report): Promise<void> {
  const box = await Warmbox.open({ dataDir: scratchFolder() });
  try {
    await streams(box, report);
    await smallFiles(box, report);
  } finally {
    await box.close();
  }
}
