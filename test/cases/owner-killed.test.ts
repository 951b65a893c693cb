import { randomBytes, randomUUID } from 'node:crypto';
import { existsSync, readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { expectNothingLeaked, sandboxProcesses } from '../crashes/leaks.js';
import { skillFolder } from '../support/folders.js';
import { createFront, throughEachFront } from './fronts/index.js';
import { createGate } from './gate.js';

const namesIn = (folder) => (existsSync(folder) ? readdirSync(folder) : []);
const moment = (hasCome) => vi.waitUntil(hasCome, { timeout: 50_000, interval: 1 });
const isDeploying = (sandbox) => namesIn(join(sandbox, 'root/workspace/projects')).length > 0;

async function inTheStep({ gate, skill }) {
  await gate.reached;
  expect(sandboxProcesses(skill)).not.toEqual([]);
}

const PARTS = 300;
const parts = Object.fromEntries(Array.from({ length: PARTS }, (_, index) => [`parts/${index}`, Buffer.alloc(50_000)]));
const large = randomBytes(30_000_000);

throughEachFront((kind) => {
  async function openFront() {
    const front = createFront(kind, { env: { WARMBOX_BUSY_WAIT_SECONDS: '0.001' } });
    onTestFinished(() => front.close());
    await front.open();
    return { front, skill: `skill-${randomUUID()}` };
  }

  async function killDuring(front, call, when) {
    const outcome = call.then(
      () => 'finished',
      () => 'cut off',
    );
    await when;
    await front.killOwner();
    const ending = await outcome;
    await front.close();
    await front.open();
    return ending;
  }

  /** Nobody runs `gc`. Each start cleans up for a bounded time, so a loaded machine may need a second. */
  async function expectCleanedUp(front, skill, snapshots) {
    const afterAStart = async () => {
      await front.close();
      await expectNothingLeaked(front.dataDir, skill, { snapshots }).catch(async (error) => {
        await front.open();
        await front.call('skills');
        throw error;
      });
    };
    await vi.waitFor(afterAStart, { timeout: 30_000 });
  }

  test.each([
    [
      'while deploying',
      {},
      ({ local }) => moment(() => namesIn(`${local}/sandboxes`).some((id) => isDeploying(`${local}/sandboxes/${id}`))),
    ],
    ['in a step', {}, inTheStep],
    ['while building a snapshot', { snapshot: true }, inTheStep],
    [
      'while storing a snapshot',
      { snapshot: true },
      ({ gate, local }) => {
        gate.open();
        return moment(() => namesIn(`${local}/snapshots`).length > 0);
      },
    ],
  ])('an owner killed %s leaves nothing half-made in use, and nothing behind', async (_name, app, when) => {
    const { front, skill } = await openFront();
    const gate = await createGate();
    const entrypoint = `setsid sleep 999 & ${gate.wait}; kill $!; wait; echo done >> finished`;
    await front.publish(skillFolder(skill, { 'entrypoint.sh': entrypoint, ...parts }));
    const chat = await front.chatWith({ ...app, skills: [skill], network: gate.network });

    expect(
      await killDuring(front, chat.run('sleep 999'), when({ gate, skill, local: join(front.dataDir, 'local') })),
    ).toBe('cut off');
    await expect.poll(() => sandboxProcesses(skill), { timeout: 20_000 }).toEqual([]);

    gate.open();
    const turn = await chat.run(`ls -A projects | wc -l; cd skills/${skill}; cat finished; cat parts/* | wc -c`);
    expect(turn).toMatchObject({ stdout: `1\ndone\n${PARTS * 50_000}\n`, warnings: [] });
    await expectCleanedUp(front, skill, app.snapshot ? 1 : 0);
  });

  test('an owner killed while publishing leaves the version whole or absent, and nothing behind', async () => {
    const { front, skill } = await openFront();
    await front.publish(skillFolder(skill, { large: '' }));
    const folder = skillFolder(skill, { large });
    const written = () =>
      ['warmbox.db', 'warmbox.db-wal'].reduce(
        (sum, name) => sum + (statSync(join(front.dataDir, name), { throwIfNoEntry: false })?.size ?? 0),
        0,
      );
    await killDuring(
      front,
      front.publish(folder),
      moment(() => written() > 3_000_000),
    );

    const isStored = (await front.call('versions', skill)).length === 2;
    const chat = await front.chatWith({ skills: [skill] });
    const size = async () => Number(await chat.output(`wc -c < skills/${skill}/large`));
    expect(await size()).toBe(isStored ? large.length : 0);
    expect((await front.publish(folder)).created).toBe(!isStored);
    expect(await size()).toBe(large.length);
    await expectCleanedUp(front, skill, 0);
  });
});
