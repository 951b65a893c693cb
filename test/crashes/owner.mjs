// An owner that repeats one operation until it is killed, and prints what it has been told is done.
import { mkdirSync, writeFileSync, writeSync } from 'node:fs';
import { join } from 'node:path';
import { Warmbox } from 'warmbox';

const [dataDir, folder, operation, round] = process.argv.slice(2);
const box = await Warmbox.open({ dataDir });
const say = (message) => writeSync(1, `${JSON.stringify(message)}\n`);
const main = box.chat('plain', 'main');

async function exposed(work) {
  say({ phase: 'begin' });
  await work();
  say({ phase: 'end' });
}

async function publish(tag, around = (work) => work()) {
  mkdirSync(join(folder, 'files'), { recursive: true });
  writeFileSync(join(folder, 'SKILL.md'), '---\nname: crasher\ndescription: Crashes.\n---\n');
  writeFileSync(join(folder, 'entrypoint.sh'), 'sleep 0.02; touch done');
  for (let index = 0; index < 150; index++) writeFileSync(join(folder, 'files', `${index}`), `${tag}\n`.repeat(500));
  await around(async () => say({ version: (await box.skills.publish(folder)).versionId }));
}

function save(id, tag) {
  const startupScript = `sleep 7777 & sleep 0.05; kill $!; touch /opt/${tag}`;
  return box.apps.save({ id, startupScript, skills: ['crasher'], snapshot: id === 'shared' });
}

async function write(chat, tag) {
  await chat.files.write(`acknowledged/${tag}`, tag.repeat(20_000));
  if (chat === main) say({ file: tag });
}

const operations = {
  async first(tag) {
    await publish(tag);
    for (const id of ['plain', 'shared']) await save(id, tag);
    await box.close();
    process.exit(0);
  },
  publish: (tag) => publish(tag, exposed),
  async deploy(tag) {
    await publish(tag);
    await exposed(() => main.prepare());
  },
  async setup(tag) {
    await write(main, tag);
    await save('plain', tag);
    await exposed(() => main.prepare());
  },
  async snapshot(tag) {
    await save('shared', tag);
    await exposed(() => box.chat('shared', tag).prepare());
  },
  async reclaim(tag) {
    await write(main, tag);
    await exposed(async () => {
      await main.reclaim();
      await main.prepare();
    });
  },
  async clear(tag) {
    const chat = box.chat('plain', 'cleared');
    await write(chat, tag);
    await exposed(() => chat.clear());
    say({ cleared: tag });
  },
  async gc(tag) {
    await save('shared', tag);
    await box.apps.warm('shared');
    await save('shared', `${tag}-next`);
    await exposed(() => box.gc());
  },
};

for (let count = 0; ; count++) await operations[operation](`r${round}n${count}`);
