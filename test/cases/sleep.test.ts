import { setTimeout as delay } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { throughEachFront, useFront } from './fronts/index.js';
import { createGate } from './gate.js';

throughEachFront((kind) => {
  const front = useFront(kind);

  test('five sleeps and wakes lose none of the files written in between', async () => {
    const chat = await front.chatWith({ startupScript: 'echo 0 >> /opt/notes' });
    for (const round of [1, 2, 3, 4, 5]) {
      expect(await chat.run(`echo ${round} | tee -a notes ~/notes /opt/notes /usr/local/notes`)).toMatchObject({
        start: round === 1 ? 'cold' : 'wake',
        exitCode: 0,
      });
      await chat.write(`sent/${round}`, `${round}\n`);
      await chat.sleep();
      expect(await chat.status()).toBe('asleep');
    }
    const all = '1\n2\n3\n4\n5\n';
    expect(await chat.read('notes')).toBe(all);
    expect(await chat.output('cat /opt/notes ~/notes /usr/local/notes sent/*')).toBe(`0\n${all.repeat(4)}`);
  });

  describe('with a short idle time', () => {
    const front = useFront(kind, { env: { WARMBOX_IDLE_SLEEP_SECONDS: '0.3' } });

    test('a command that runs past it keeps the sandbox awake until it ends', async () => {
      const { wait, network, reached, open } = await createGate();
      const chat = await front.chatWith({ network });
      const running = chat.output(`${wait}; echo finished`);
      await reached;
      await delay(1200);
      expect(await chat.status()).toBe('awake');
      open();
      expect(await running).toBe('finished\n');
      await expect.poll(chat.status, { timeout: 30_000 }).toBe('asleep');
    });
  });
});
