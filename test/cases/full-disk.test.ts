import { randomBytes } from 'node:crypto';
import { appendFileSync } from 'node:fs';
import { setTimeout as delay } from 'node:timers/promises';
import { expect, test } from 'vitest';
import { statuses } from '../support/chats.js';
import { skillFolder } from '../support/folders.js';
import { throughEachFront } from './fronts/index.js';
import { frontOnSmallDisk } from './private-mounts.js';

const large = randomBytes(3_000_000);
const newVersion = skillFolder('kept', { 'entrypoint.sh': 'echo new', large });

throughEachFront((kind) => {
  async function filledByAChat() {
    const { front, disk } = await frontOnSmallDisk(kind);
    const other = await front.chatWith({ entrypoints: { kept: 'true' } });
    await other.write('file', 'whole');
    // Recent writes wait in SQLite's journal, and take as much room again when they move to the database.
    await front.publish(skillFolder('recent', { large }));
    const stored = async () => [
      await front.call('versions', 'kept'),
      await front.call('apps'),
      await other.read('file'),
    ];
    const before = await stored();
    const greedy = other.sibling('greedy');
    expect((await greedy.run('cat /dev/zero > big')).stderr).toContain('No space left on device');
    return { front, disk, other, greedy, expectWhole: async () => expect(await stored()).toEqual(before) };
  }

  test('on a full disk all that was stored stays whole, and a command can make room', async () => {
    const { front, other, greedy, expectWhole } = await filledByAChat();
    // Long enough for the owner to have to renew its lease with no room to.
    if (front.ownerLives) await delay(7000);
    await expectWhole();
    await greedy.output('rm big');
    await front.publish(newVersion);
    expect(statuses(await other.run())).toEqual(['ran']);
  });

  test.each(['clear', 'remove'])(
    'calls on a full disk fail clearly, and "%s" makes room even after them',
    async (cure) => {
      const { front, disk, other, greedy, expectWhole } = await filledByAChat();
      const takeWhatIsLeft = () => expect(() => appendFileSync(`${disk}/filler`, large)).toThrow('ENOSPC');
      for (const call of [
        () => front.publish(newVersion),
        () => other.write('file', large),
        () => other.sibling('new').write('file', large),
      ]) {
        await expect(call()).rejects.toMatchObject(front.error('DISK_FULL', /disk is full\. (Free|Remove) some/));
        takeWhatIsLeft();
      }
      await greedy[cure]();
      await expectWhole();
      expect(await other.output('echo room | tee file')).toBe('room\n');
    },
  );
});
