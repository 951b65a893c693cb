import { expect, test, vi } from 'vitest';
import { openBox } from '../support/box.js';

vi.mock('ai', () => {
  throw new Error('The model client was loaded.');
});

test('a shell message does not load the model client, and streams only the start of a flood', async () => {
  const box = await openBox();
  await box.apps.save({ id: 'app' });
  let streamed = 0;
  const onEvent = (event) => {
    if (event.type === 'tool-output') streamed += event.text.length;
  };
  const { text } = await box.chat('app', 'chat').send('seq 1000000', { shell: true, onEvent });
  expect(text).toMatch(/\n1000000\n\[Only the end.*redirect/);
  expect(streamed).toBeGreaterThan(0);
  expect(streamed).toBeLessThan(2 ** 21);
});
